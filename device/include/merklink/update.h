/*
 * The application's side of updates: the service that answers `merklink update push`.
 *
 *   static mkl_update update;
 *   if (mkl_update_begin(&update, &device, 30) != MKL_OK) { ... }
 *   give mkl_update_service(&update) to the link, for the kinds MKL_UPDATE_FIRST_KIND to _LAST_KIND
 *   if (mkl_update_on_trial(&update)) { test yourself; then mkl_update_confirm(), or reset }
 *   for (;;) { serve the link; if (mkl_update_wants_restart(&update)) { reset } }
 *
 * `push` goes on asking across the reset. It hears `installed` only once the new image has
 * confirmed itself, and `self-test` once the old one is back. So an image on trial must soon either
 * confirm itself or be reset, by a watchdog if it hangs.
 */
#ifndef MERKLINK_UPDATE_H
#define MERKLINK_UPDATE_H

#include <merklink/boot.h>
#include <merklink/link.h>
#include <merklink/update_state.h>

#define MKL_UPDATE_FIRST_KIND 0x10
#define MKL_UPDATE_LAST_KIND  0x13

/*
 * Call it once at each start. `device` must last. `seconds`, at most 3,600, is how long `push` is
 * to wait for the swap, the restart and the trial.
 *
 * MKL_ERR_ARGUMENT if the areas of `device` break its rules, or the running slot has no manifest
 * for this device; MKL_ERR_TYPE for a journal of another format; or the flash's own error. After an
 * error the service tries again at each request, and answers `not-stored` while the error lasts.
 */
MKL_API MKL_CHECKED mkl_status mkl_update_begin(mkl_update *update, const mkl_device *device,
                                                uint16_t seconds);
MKL_API mkl_service mkl_update_service(mkl_update *update);

/* Whether an update is ready for the boot loader. You need not wait for the reply to be sent. */
MKL_API bool mkl_update_wants_restart(const mkl_update *update);
/* Whether the next reset would bring back the old image. */
MKL_API bool mkl_update_on_trial(const mkl_update *update);
/*
 * Keeps the running image and any keys that it brings, and raises the rollback counter to it.
 * Outside a trial it does nothing.
 */
MKL_API MKL_CHECKED mkl_status mkl_update_confirm(mkl_update *update);

/* The sequence number of the running image. */
MKL_API uint64_t mkl_update_sequence(const mkl_update *update);
/* The rollback counter: no image with a lower sequence number boots. */
MKL_API uint64_t mkl_update_floor(const mkl_update *update);

#endif
