/* The proofs of one hash function, which the includer names as FUNCTION. */
static mkl_hash the;

void *memcpy(void *to, const void *from, size_t count) {
    PROVE(FITS_IN(to, count, the.words.u32) && __CPROVER_r_ok(from, count));
    return to;
}

void *memset(void *to, int byte, size_t count) {
    PROVE(FITS_IN(to, count, the.block) || FITS_IN(to, count, the.words.u32));
    return to;
}

/* The last block or two go through the real rounds, with any state and any bytes. */
static void start_and_finish(void) {
    mkl_hash any;
    the = any;
    FUNCTION.start(&the.words);
    the = any;
    the.absorb = FUNCTION.absorb;
    PROVE(FUNCTION.block_bytes == BLOCK);
    ASSUME(HASH_IS_VALID(the, BLOCK));
    FUNCTION.finish(&the, any_bytes(the.n));
    REACHED(any.pending == BLOCK - 1);
}

static void absorb_any_blocks(void) {
    const size_t count = nondet_size();
    ASSUME(count <= SIZE_MAX / BLOCK);
    mkl_hash_words words;
    absorb(&words, any_bytes(count * BLOCK), count);
    REACHED(count > 1000);
}
