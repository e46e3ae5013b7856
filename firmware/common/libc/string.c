#include <stdint.h>
#include <string.h>

void *memcpy(void *to, const void *from, size_t length) {
    for (size_t i = 0; i < length; i++) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

void *memmove(void *to, const void *from, size_t length) {
    const int is_downwards = (uintptr_t)to < (uintptr_t)from;
    for (size_t i = 0; i < length; i++) {
        const size_t at = is_downwards ? i : length - 1 - i;
        ((uint8_t *)to)[at] = ((const uint8_t *)from)[at];
    }
    return to;
}

void *memset(void *to, int byte, size_t length) {
    for (size_t i = 0; i < length; i++) {
        ((uint8_t *)to)[i] = (uint8_t)byte;
    }
    return to;
}

int memcmp(const void *left, const void *right, size_t length) {
    for (size_t i = 0; i < length; i++) {
        const int difference = ((const uint8_t *)left)[i] - ((const uint8_t *)right)[i];
        if (difference) {
            return difference;
        }
    }
    return 0;
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) {
        length++;
    }
    return length;
}
