/* Which trees a signer holds, and growing them: HSS key generation (RFC 8554, section 6.1). */
#include "hss_signer.h"

#include "cpu/traces.h"
#include <stdlib.h>

static bool share_one_hash(const mkl_params *params, unsigned levels) {
    for (unsigned i = 1; i < levels; i++) {
        if (params[i].hash != params[0].hash || params[i].n != params[0].n) {
            return false;
        }
    }
    return true;
}

static mkl_status init_level(mkl_signer *signer, unsigned number, const mkl_params *params) {
    mkl_level *level = &signer->levels[number];
    mkl_status status = mkl_tree_init(&level->tree, params);
    if (status != MKL_OK || number == 0) {
        return status;
    }
    level->certificate = calloc(1, mkl_certificate_size(signer, number));
    return level->certificate ? mkl_tree_init(&level->successor, params) : MKL_ERR_MEMORY;
}

void mkl_signer_unconfirm(mkl_signer *signer, unsigned level) {
    signer->signing = false;
    for (; level < signer->level_count; level++) {
        signer->levels[level].confirmed = false;
    }
}

/* Makes `child` the tree under a parent's leaf q. It keeps its nodes if it is that already. */
static void derive_child(mkl_tree *child, const mkl_tree *parent, uint32_t q) {
    uint8_t id[MKL_MAX_N];
    mkl_lmots_derive(&parent->key, q, MKL_D_CHILD_ID, id);
    if (memcmp(child->key.id, id, MKL_ID_BYTES) != 0) {
        memcpy(child->key.id, id, MKL_ID_BYTES);
        mkl_lmots_derive(&parent->key, q, MKL_D_CHILD_SEED, child->key.seed);
        mkl_tree_forget(child);
    }
}

static void change_tree(mkl_level *level, const mkl_level *above) {
    /* Most often, the successor's turn has come. */
    mkl_tree previous = level->tree;
    level->tree = level->successor;
    level->successor = previous;
    level->has_certificate = false;
    derive_child(&level->tree, &above->tree, above->tree.q);

    bool last_leaf = above->tree.q + 1 == mkl_leaf_count(&above->tree.key.params);
    level->has_successor = !last_leaf || above->has_successor;
    level->successor.q = 0;
    if (!last_leaf) {
        derive_child(&level->successor, &above->tree, above->tree.q + 1);
    } else if (above->has_successor) {
        derive_child(&level->successor, &above->successor, 0);
    }
}

/* The trees above level `first_new` stay. */
static void move_to(mkl_signer *signer, const uint32_t *q, unsigned first_new) {
    mkl_signer_unconfirm(signer, first_new);
    for (unsigned i = 0; i < signer->level_count; i++) {
        if (i >= first_new) {
            change_tree(&signer->levels[i], &signer->levels[i - 1]);
        }
        signer->levels[i].tree.q = q[i];
    }
    if (first_new < signer->level_count) {
        mkl_wipe_traces();
    }
}

mkl_status mkl_signer_seek_leaves(mkl_signer *signer, const uint32_t *q) {
    unsigned first_new = signer->level_count;
    for (unsigned i = signer->level_count; i-- > 0;) {
        const mkl_tree *tree = &signer->levels[i].tree;
        if (q[i] >= mkl_leaf_count(&tree->key.params)) {
            return MKL_ERR_ARGUMENT;
        }
        if (q[i] != tree->q) {
            first_new = i + 1;
        }
    }
    move_to(signer, q, first_new);
    return MKL_OK;
}

mkl_status mkl_signer_seek(mkl_signer *signer, uint64_t index) {
    uint32_t q[MKL_MAX_LEVELS] = {0};
    for (unsigned i = signer->level_count; i-- > 0;) {
        const mkl_params *params = &signer->levels[i].tree.key.params;
        q[i] = (uint32_t)(index % mkl_leaf_count(params));
        index >>= params->h;
    }
    return index ? MKL_ERR_ARGUMENT : mkl_signer_seek_leaves(signer, q);
}

mkl_status mkl_signer_new(mkl_signer **signer, const mkl_params *params, unsigned levels,
                          const uint8_t *id, const uint8_t *seed) {
    static const uint32_t first_leaves[MKL_MAX_LEVELS] = {0};
    *signer = NULL;
    if (levels < 1 || levels > MKL_MAX_LEVELS || !share_one_hash(params, levels)) {
        return MKL_ERR_ARGUMENT;
    }
    mkl_signer *made = calloc(1, sizeof *made);
    if (!made) {
        return MKL_ERR_MEMORY;
    }
    made->level_count = levels;
    mkl_status status = mkl_cpu_engine_new(&made->checker, 1, NULL);
    for (unsigned i = 0; status == MKL_OK && i < levels; i++) {
        status = init_level(made, i, &params[i]);
    }
    if (status != MKL_OK) {
        mkl_signer_free(made);
        return status;
    }
    memcpy(made->levels[0].tree.key.id, id, MKL_ID_BYTES);
    memcpy(made->levels[0].tree.key.seed, seed, params[0].n);
    move_to(made, first_leaves, 1);
    *signer = made;
    return MKL_OK;
}

void mkl_signer_free(mkl_signer *signer) {
    if (!signer) {
        return;
    }
    for (unsigned i = 0; i < signer->level_count; i++) {
        mkl_tree_release(&signer->levels[i].tree);
        mkl_tree_release(&signer->levels[i].successor);
        free(signer->levels[i].certificate);
    }
    mkl_cpu_engine_free(signer->checker);
    mkl_wipe(signer, sizeof *signer);
    free(signer);
}

/* Deriving a chain's secret counts as a step. */
static uint64_t steps_per_leaf(const mkl_tree *tree) {
    return (uint64_t)tree->key.params.p << tree->key.params.w;
}

uint64_t mkl_signer_backlog(const mkl_signer *signer) {
    uint64_t steps = 0;
    for (unsigned i = 0; i < signer->level_count; i++) {
        const mkl_tree *tree = &signer->levels[i].tree;
        steps += mkl_tree_backlog(tree) * steps_per_leaf(tree);
    }
    return steps;
}

mkl_status mkl_signer_grow(mkl_signer *signer, const mkl_engine *engine, uint64_t steps) {
    for (unsigned i = 0; i < signer->level_count; i++) {
        mkl_tree *tree = &signer->levels[i].tree;
        for (uint32_t backlog; steps && (backlog = mkl_tree_backlog(tree));) {
            uint64_t affordable = (steps - 1) / steps_per_leaf(tree) + 1;
            mkl_status status =
                mkl_tree_grow(tree, engine, affordable < backlog ? (uint32_t)affordable : backlog);
            if (status != MKL_OK) {
                return status;
            }
            uint64_t walked = (backlog - mkl_tree_backlog(tree)) * steps_per_leaf(tree);
            steps -= walked < steps ? walked : steps;
        }
    }
    return MKL_OK;
}

mkl_status mkl_signer_root(const mkl_signer *signer, unsigned level, uint8_t *root) {
    if (level >= signer->level_count) {
        return MKL_ERR_ARGUMENT;
    }
    const mkl_tree *tree = &signer->levels[level].tree;
    if (!mkl_tree_has_root(tree)) {
        return MKL_ERR_NOT_READY;
    }
    memcpy(root, mkl_tree_public_key(tree).root, tree->key.params.n);
    return MKL_OK;
}

size_t mkl_signer_public_key_size(const mkl_signer *signer) {
    return 4 + mkl_lms_public_key_size(&signer->levels[0].tree.key.params);
}

mkl_status mkl_signer_public_key(const mkl_signer *signer, uint8_t *key) {
    const mkl_tree *top = &signer->levels[0].tree;
    if (!mkl_tree_has_root(top)) {
        return MKL_ERR_NOT_READY;
    }
    mkl_lms_public_key public_key = mkl_tree_public_key(top);
    mkl_writer writer = {.out = key};
    mkl_write_u32(&writer, signer->level_count);
    mkl_lms_write_public_key(&writer, &public_key);
    return MKL_OK;
}
