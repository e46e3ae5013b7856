#include "service.h"
#include "support.h"

#include <string.h>

/* From the heap, so that ASan sees a read beyond the end. */
static bool advertises(const void *bytes, size_t size, const char *name) {
    uint8_t *copy = malloc(size + 1);
    CHECK(copy);
    memcpy(copy + 1, bytes, size);
    const bool found = mlb_advertises(copy + 1, size, name);
    free(copy);
    return found;
}

#define ADVERTISES(text, name) advertises(text, sizeof(text) - 1, name)

static void what_is_advertised_has_the_standards_form(void) {
    uint8_t bytes[MLB_MAX_ADVERTISEMENT];
    CHECK(mlb_build_advertisement("lab", bytes) == 8);
    CHECK(memcmp(bytes, "\2\1\6\4\11lab", 8) == 0);
    mlb_build_scan_response(bytes);
    CHECK(memcmp(bytes, "\x11\x07\x9e\xca\xdc\x24\x0e\xe5\xa9\xe0\x93\xf3\xa3\xb5\x01\x00\x40\x6e",
                 MLB_SCAN_RESPONSE_SIZE) == 0);
}

static void a_name_of_any_length_is_found_unless_it_is_cut_short(void) {
    for (const char *name = "abcdefghijklmnopqrstuvwxyz"; *name; name++) {
        uint8_t bytes[MLB_MAX_ADVERTISEMENT];
        const size_t size = mlb_build_advertisement(name, bytes);
        for (size_t cut = 0; cut <= size; cut++) {
            CHECK(advertises(bytes, cut, name) == (cut == size));
        }
    }
}

static void only_the_exact_and_complete_name_counts(void) {
    CHECK(ADVERTISES("\3\377\11x\4\11lab\2\1\6\0\0", "lab"));
    CHECK(!ADVERTISES("\4\11lab", "la") && !ADVERTISES("\4\11lab", "labs"));
    CHECK(!ADVERTISES("\4\11lab", "Lab") && !ADVERTISES("\5\11lab\0", "lab"));
    CHECK(!ADVERTISES("\4\10lab", "lab"));       /* a shortened name */
    CHECK(!ADVERTISES("\6\377\4\11lab", "lab")); /* inside another field */
    CHECK(!ADVERTISES("\0\4\11lab", "lab"));     /* in the padding */
    CHECK(!ADVERTISES("\377\11lab", "lab"));
}

static void each_part_is_known_by_its_whole_uuid(void) {
    uint8_t uuid[MLB_UUID_SIZE];
    memcpy(uuid, mlb_uuids[MLB_SERVICE], sizeof uuid);
    const mlb_part parts[] = {MLB_OTHER_UUID, MLB_SERVICE, MLB_RX, MLB_TX, MLB_OTHER_UUID};
    for (uuid[3] = 0; uuid[3] < 5; uuid[3]++) {
        CHECK(mlb_part_of(uuid) == parts[uuid[3]]);
    }
    uuid[3] = 1;
    uuid[15]++;
    CHECK(mlb_part_of(uuid) == MLB_OTHER_UUID);
}

int main(void) {
    what_is_advertised_has_the_standards_form();
    a_name_of_any_length_is_found_unless_it_is_cut_short();
    only_the_exact_and_complete_name_counts();
    each_part_is_known_by_its_whole_uuid();
    return 0;
}
