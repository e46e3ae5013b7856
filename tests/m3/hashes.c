/* The hashes alone. A case is a hash's id, a size of piece, an offset and a message after it. */
#include "board.h"
#include "hash/hash.h"

static mkl_hash hash;
static uint32_t id, piece_size;
static field message;
static uint8_t digest[32];

static void work(void) {
    if (id == MKL_SHA512) {
        mkl_hash_start(&hash, &mkl_sha512, sizeof digest);
    } else {
        mkl_hash_start_chosen(&hash, (mkl_hash_id)id, sizeof digest);
    }
    while (message.length) {
        const size_t size = message.length < piece_size ? message.length : piece_size;
        mkl_hash_update(&hash, message.bytes, size);
        message.bytes += size;
        message.length -= size;
    }
    mkl_hash_finish(&hash, digest);
}

bool run(void) {
    while (input_is_left()) {
        id = next_number();
        piece_size = next_number();
        const uint32_t offset = next_number();
        message = next_field();
        message.bytes += offset;
        message.length -= offset;
        measure(work);
        print_bytes("digest", digest, sizeof digest);
        end_line();
    }
    return true;
}
