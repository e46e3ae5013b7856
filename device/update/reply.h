/* The replies of the update service (docs/reference/link-protocol.md, "Updates"). */
#ifndef MKL_REPLY_H
#define MKL_REPLY_H

#include <merklink/update_state.h>

/* Each puts a reply into update->reply. */
void mkl_reply_status(mkl_update *update, const char *status);
void mkl_reply_refusal(mkl_update *update, mkl_verdict verdict);
/* A piece of the image opens with the very bytes of the reply that asked for it. */
void mkl_reply_offset(mkl_update *update, uint32_t offset);
void mkl_reply_seconds(mkl_update *update);

mkl_source mkl_reply_source(mkl_update *update);

#endif
