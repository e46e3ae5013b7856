/* HSS signing (RFC 8554, section 6.2). Nothing that an engine computed leaves unverified. */
#include "cpu/traces.h"
#include "hss_signer.h"
#include "hss_verify.h"

static mkl_tree *bottom_tree(mkl_signer *signer) {
    return &signer->levels[signer->level_count - 1].tree;
}

static bool certificate_holds(const mkl_signer *signer, unsigned level) {
    const mkl_tree *parent = &signer->levels[level - 1].tree;
    mkl_lms_public_key parent_key = mkl_tree_public_key(parent);
    mkl_lms_public_key child_key = mkl_tree_public_key(&signer->levels[level].tree);
    mkl_reader reader = {.next = signer->levels[level].certificate,
                         .left = mkl_certificate_size(signer, level)};
    mkl_lms_signature parsed;
    return mkl_lms_read_signature(&reader, &parsed) == MKL_OK && parsed.q == parent->q &&
           mkl_hss_verify_child(signer->checker, &parent_key, &parsed, &child_key) == MKL_OK;
}

static mkl_status certify(mkl_signer *signer, const mkl_engine *engine, unsigned number) {
    mkl_level *level = &signer->levels[number];
    if (level->has_certificate && certificate_holds(signer, number)) {
        return MKL_OK;
    }
    mkl_tree *parent = &signer->levels[number - 1].tree;
    mkl_lms_public_key child_key = mkl_tree_public_key(&level->tree);
    mkl_hash hash;
    uint8_t digest[MKL_MAX_N];
    mkl_lms_sign_begin(&hash, &parent->key, parent->q);
    mkl_hss_digest_child(&hash, &child_key);
    mkl_hash_finish(&hash, digest);

    mkl_status status = mkl_tree_sign(parent, engine, digest, level->certificate);
    if (status == MKL_OK && !certificate_holds(signer, number)) {
        mkl_tree_recheck_subtree(parent);
        status = MKL_ERR_FAULT;
    }
    level->has_certificate = status == MKL_OK;
    if (!level->has_certificate) {
        /* A chain cut short is a secret. */
        mkl_wipe(level->certificate, mkl_certificate_size(signer, number));
    }
    mkl_wipe_traces();
    return status;
}

bool mkl_signer_confirmed(const mkl_signer *signer, unsigned level) {
    return level < signer->level_count && signer->levels[level].confirmed;
}

mkl_status mkl_signer_confirm(mkl_signer *signer, const mkl_engine *engine, unsigned level,
                              const uint8_t *recorded_root) {
    if (level >= signer->level_count) {
        return MKL_ERR_ARGUMENT;
    }
    if (mkl_signer_backlog(signer) || (level && !signer->levels[level - 1].confirmed)) {
        return MKL_ERR_NOT_READY;
    }
    mkl_tree *tree = &signer->levels[level].tree;
    mkl_signer_unconfirm(signer, level);
    if (memcmp(mkl_tree_public_key(tree).root, recorded_root, tree->key.params.n) != 0) {
        mkl_tree_forget(tree);
        return MKL_ERR_ROOT;
    }
    tree->has_tally = false; /* the caller has stored it, so it need not swell the cache */
    mkl_status status = level ? certify(signer, engine, level) : MKL_OK;
    signer->levels[level].confirmed = status == MKL_OK;
    return status;
}

static bool is_past_last_signature(const mkl_signer *signer) {
    for (unsigned i = 0; signer->has_signed && i < signer->level_count; i++) {
        if (signer->levels[i].tree.q != signer->last_signed[i]) {
            return signer->levels[i].tree.q > signer->last_signed[i];
        }
    }
    return !signer->has_signed;
}

mkl_status mkl_sign_begin(mkl_signer *signer, const mkl_engine *engine) {
    signer->signing = false;
    if (!is_past_last_signature(signer)) {
        return MKL_ERR_REUSE;
    }
    if (mkl_signer_backlog(signer) || !signer->levels[signer->level_count - 1].confirmed) {
        return MKL_ERR_NOT_READY;
    }
    signer->has_signed = true;
    for (unsigned i = 0; i < signer->level_count; i++) {
        signer->last_signed[i] = signer->levels[i].tree.q;
    }
    for (unsigned i = 0; i < signer->level_count; i++) {
        mkl_level *level = &signer->levels[i];
        mkl_tree *successor = level->has_successor ? &level->successor : NULL;
        mkl_status status = mkl_tree_grow_ahead(&level->tree, successor, engine);
        if (status != MKL_OK) {
            return status;
        }
    }
    mkl_lms_sign_begin(&signer->message, &bottom_tree(signer)->key, bottom_tree(signer)->q);
    signer->signing = true;
    return MKL_OK;
}

void mkl_sign_update(mkl_signer *signer, const uint8_t *piece, size_t length) {
    if (signer->signing) {
        mkl_hash_update(&signer->message, piece, length);
    }
}

static void write_signed_public_keys(const mkl_signer *signer, mkl_writer *writer) {
    mkl_write_u32(writer, signer->level_count - 1);
    for (unsigned i = 1; i < signer->level_count; i++) {
        mkl_lms_public_key key = mkl_tree_public_key(&signer->levels[i].tree);
        mkl_write(writer, signer->levels[i].certificate, mkl_certificate_size(signer, i));
        mkl_lms_write_public_key(writer, &key);
    }
}

size_t mkl_signer_signature_size(const mkl_signer *signer) {
    mkl_writer measure = {0};
    write_signed_public_keys(signer, &measure);
    return measure.length +
           mkl_lms_signature_size(&signer->levels[signer->level_count - 1].tree.key.params);
}

/* The first randomizer comes from the top tree's SEED, whatever the message is. */
bool mkl_signer_recognizes(const mkl_signer *signer, const mkl_hss_signature *signature) {
    const mkl_lms_private_key *key = &signer->levels[0].tree.key;
    const mkl_lms_signature *top = &signature->signatures[0];
    uint8_t randomizer[MKL_MAX_N];
    mkl_lmots_derive(key, top->q, MKL_D_RANDOMIZER, randomizer);
    const bool same =
        top->params.n == key->params.n && memcmp(top->randomizer, randomizer, key->params.n) == 0;
    mkl_wipe(randomizer, sizeof randomizer);
    return same;
}

/* The upper levels were verified when they were confirmed. */
static bool bottom_signature_holds(mkl_signer *signer, const uint8_t *signature,
                                   const uint8_t *digest) {
    mkl_lms_public_key key = mkl_tree_public_key(bottom_tree(signer));
    mkl_reader reader = {.next = signature, .left = mkl_lms_signature_size(&key.params)};
    mkl_lms_signature parsed;
    return mkl_lms_read_signature(&reader, &parsed) == MKL_OK &&
           mkl_lms_verify(signer->checker, &key, &parsed, digest) == MKL_OK;
}

mkl_status mkl_sign_finish(mkl_signer *signer, const mkl_engine *engine, uint8_t *signature) {
    if (!signer->signing) {
        return MKL_ERR_NOT_READY;
    }
    signer->signing = false;
    uint8_t digest[MKL_MAX_N];
    mkl_hash_finish(&signer->message, digest);

    mkl_writer writer = {.out = signature};
    write_signed_public_keys(signer, &writer);
    uint8_t *bottom_signature = signature + writer.length;
    mkl_status status = mkl_tree_sign(bottom_tree(signer), engine, digest, bottom_signature);
    if (status == MKL_OK && !bottom_signature_holds(signer, bottom_signature, digest)) {
        mkl_tree_recheck_subtree(bottom_tree(signer));
        status = MKL_ERR_FAULT;
    }
    if (status != MKL_OK) {
        mkl_wipe(signature, mkl_signer_signature_size(signer));
    }
    mkl_wipe_traces();
    return status;
}
