#include "host/hash.h"

#include "host/numbers.h"

#include <string.h>

void bw_hash_add(bw_hash *hash, const void *bytes, size_t size)
{
    hash->words[0] += size;
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done,
               size - done < sizeof word ? size - done : sizeof word);
        uint64_t state = hash->words[0] ^ word;
        hash->words[0] = bw_random_next(&state);
        hash->words[1] = hash->words[1] * UINT64_C(0x100000001b3) + hash->words[0];
    }
}
