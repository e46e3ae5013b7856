#include <merklink/falcon.h>

size_t mkl_falcon_stream_size(void) {
    return sizeof(mkl_falcon_stream);
}
