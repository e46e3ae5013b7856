#include <merklink/ml_dsa.h>
#include <stdlib.h>

#include "ml_dsa/ring.h"
#include "ml_dsa/steps.h"

size_t mkl_ml_dsa_stream_size(void) {
    return sizeof(mkl_ml_dsa_stream);
}

/*
 * A signer sets a hint where c t0 carried a coefficient over a rounding boundary, so under the
 * right key the hinted ones lie near boundaries: on average within gamma2 / 10 or less. Under
 * another key they lie anywhere, at gamma2 / 2 on average. The line is drawn at gamma2 / 5.
 */
bool mkl_ml_dsa_recognizes(const char *set_name, const uint8_t *key, size_t key_length,
                           const uint8_t *signature, size_t length) {
    mkl_ml_dsa_stream stream;
    if (mkl_ml_dsa_stream_begin(&stream, set_name, key, NULL, key_length, NULL, 0) != MKL_OK ||
        length != mkl_ml_dsa_signature_bytes(stream.set)) {
        return false;
    }
    const mkl_ml_dsa_set *set = stream.set;
    const uint8_t *hints = signature + length - set->omega - set->k;
    if (mkl_ml_dsa_stream_signature(&stream, signature, (size_t)(hints - signature)) != MKL_OK) {
        return false;
    }
    const long gamma2 = (ML_DSA_Q - 1) / 2 / set->w1_values;
    long distances = 0;
    long count = 0;
    for (unsigned row = 0; row < set->k; row++) {
        for (; count < hints[set->omega + row] && count < set->omega; count++) {
            distances += gamma2 - 8 * labs((int16_t)stream.w[row].low[hints[count]]);
        }
    }
    return count > 0 && 5 * distances < count * gamma2;
}
