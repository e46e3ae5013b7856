/* zcbor includes this, but uses it only when it logs. */
#include <stdint.h>
