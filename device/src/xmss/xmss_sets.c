#include "xmss/xmss_sets.h"

#include "bytes.h"

/* A set's number counts through the shapes of one family, and then through those of the next. */
static const struct {
    uint16_t needs;
    uint8_t hash;
    uint8_t n;
    char before_shape[11];
    char after_shape[5];
} families[] = {
    {MKL_WITH_SHA256, MKL_XMSS_SHA256, 32, "-SHA2_", "_256"},
    {MKL_WITH_SHA512, MKL_XMSS_SHA512, 64, "-SHA2_", "_512"},
    {MKL_WITH_SHAKE256, MKL_XMSS_SHAKE128, 32, "-SHAKE_", "_256"},
    {MKL_WITH_SHAKE256, MKL_XMSS_SHAKE256, 64, "-SHAKE_", "_512"},
    {MKL_WITH_SHA256, MKL_XMSS_SHA256, 24, "-SHA2_", "_192"},
    {MKL_WITH_SHAKE256, MKL_XMSS_SHAKE256, 32, "-SHAKE256_", "_256"},
    {MKL_WITH_SHAKE256, MKL_XMSS_SHAKE256, 24, "-SHAKE256_", "_192"},
};

enum { SINGLE_SHAPES = 3, MULTI_SHAPES = 8 };

static const struct {
    uint8_t height;
    uint8_t layers;
    char name[6];
} shapes[SINGLE_SHAPES + MULTI_SHAPES] = {
    {10, 1, "10"},   {16, 1, "16"},   {20, 1, "20"},     {20, 2, "20/2"},
    {20, 4, "20/4"}, {40, 2, "40/2"}, {40, 4, "40/4"},   {40, 8, "40/8"},
    {60, 3, "60/3"}, {60, 6, "60/6"}, {60, 12, "60/12"},
};

/* What follows `start` in `text`. NULL if the text starts otherwise, or is NULL itself. */
static const char *after(const char *text, const char *start) {
    for (; text && *start; start++) {
        text = *text == *start ? text + 1 : NULL;
    }
    return text;
}

mkl_status mkl_xmss_find_set(mkl_xmss_params *params, const char *name, uint32_t number) {
    const char *after_multi = after(name, "XMSSMT");
    const char *rest = after_multi ? after_multi : after(name, "XMSS");
    const uint32_t per_family = after_multi ? MULTI_SHAPES : SINGLE_SHAPES;
    const uint32_t family = (number - 1) / per_family;
    const uint32_t shape = (number - 1) % per_family + (after_multi ? SINGLE_SHAPES : 0);
    if (family >= sizeof families / sizeof families[0] ||
        !(families[family].needs & (MKL_HASHES))) {
        return MKL_ERR_TYPE;
    }
    if (rest && *rest) {
        rest = after(after(rest, families[family].before_shape), shapes[shape].name);
        rest = after(rest, families[family].after_shape);
    }
    if (!rest || *rest) {
        return MKL_ERR_TYPE;
    }
    params->hash = families[family].hash;
    params->n = families[family].n;
    params->padding_bytes = params->n == 24 ? 4 : params->n;
    params->index_bytes = after_multi ? (uint8_t)((shapes[shape].height + 7) / 8) : 4;
    params->layers = shapes[shape].layers;
    params->tree_height = (uint8_t)(shapes[shape].height / params->layers);
    return MKL_OK;
}
