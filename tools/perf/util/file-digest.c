// SPDX-License-Identifier: GPL-2.0
/*
 * Know a file by its contents.
 *
 * A build id is whatever the linker was told, and survives strip and patchelf.
 * A digest cannot be chosen. It is BLAKE2b (RFC 7693) of the size of a build id,
 * so that it can name an entry of the cache, and "b2sum -l 160" prints it.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <internal/lib.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include "build-id.h"
#include "file-digest.h"

#define BLOCK		128
/* A sparse file can be of any size, and would never be read to its end. */
#define MAX_FILE_SIZE	(16ULL << 30)

struct blake2b {
	u64	h[8];
	u64	length;
};

static const u64 initial[8] = {
	0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
	0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

/* The order in which each round takes the words of a block, a digit for each. */
static const u64 orders[10] = {
	0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
	0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
	0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
};

static __always_inline u64 rotate(u64 word, int bits)
{
	return word >> bits | word << (64 - bits);
}

/* @digits are the two that say which words of @m go in. */
static __always_inline void mix(u64 *a, u64 *b, u64 *c, u64 *d, const u64 *m, u8 digits)
{
	*a += *b + m[digits >> 4];
	*d = rotate(*d ^ *a, 32);
	*c += *d;
	*b = rotate(*b ^ *c, 24);
	*a += *b + m[digits & 15];
	*d = rotate(*d ^ *a, 16);
	*c += *d;
	*b = rotate(*b ^ *c, 63);
}

static __always_inline void mix_all(u64 *v, const u64 *m, u64 order)
{
	mix(&v[0], &v[4], &v[8], &v[12], m, order >> 56);
	mix(&v[1], &v[5], &v[9], &v[13], m, order >> 48);
	mix(&v[2], &v[6], &v[10], &v[14], m, order >> 40);
	mix(&v[3], &v[7], &v[11], &v[15], m, order >> 32);
	mix(&v[0], &v[5], &v[10], &v[15], m, order >> 24);
	mix(&v[1], &v[6], &v[11], &v[12], m, order >> 16);
	mix(&v[2], &v[7], &v[8], &v[13], m, order >> 8);
	mix(&v[3], &v[4], &v[9], &v[14], m, order);
}

static void compress_block(struct blake2b *state, const u8 *block, size_t len, bool last)
{
	u64 m[16], v[16];

	for (int i = 0; i < 16; i++)
		m[i] = get_unaligned_le64(block + 8 * i);
	memcpy(v, state->h, sizeof(state->h));
	memcpy(v + 8, initial, sizeof(initial));
	state->length += len;
	v[12] ^= state->length;
	if (last)
		v[14] = ~v[14];

#pragma GCC unroll 12
	for (int i = 0; i < 12; i++)
		mix_all(v, m, orders[i % 10]);

	for (int i = 0; i < 8; i++)
		state->h[i] ^= v[i] ^ v[i + 8];
}

static void blake2b__init(struct blake2b *state)
{
	memcpy(state->h, initial, sizeof(initial));
	/* Sequential, with no key. */
	state->h[0] ^= 0x01010000 | BUILD_ID_SIZE;
	state->length = 0;
}

/* Take the last @len bytes, of which there must be some unless there are none at all. */
static void blake2b__finish(struct blake2b *state, const u8 *buf, size_t len,
			    struct build_id *digest)
{
	u8 last[BLOCK] = {};

	for (; len > BLOCK; buf += BLOCK, len -= BLOCK)
		compress_block(state, buf, BLOCK, /*last=*/false);
	memcpy(last, buf, len);
	compress_block(state, last, len, /*last=*/true);

	for (int i = 0; i < BUILD_ID_SIZE; i++)
		digest->data[i] = state->h[i / 8] >> 8 * (i % 8);
	digest->size = BUILD_ID_SIZE;
}

void buf__digest(const void *buf, unsigned long len, struct build_id *digest)
{
	struct blake2b state;

	blake2b__init(&state);
	blake2b__finish(&state, buf, len, digest);
}

/**
 * fd__digest() - Get the digest of a regular file.
 * @fd: The file.
 * @digest: Receives it.
 * @cancel: NULL, or a flag with which another thread can stop this.
 *
 * Return: 0, -ESTALE if the file shrank meanwhile, or another negative errno.
 */
int fd__digest(int fd, struct build_id *digest, const bool *cancel)
{
	struct blake2b state;
	u8 buf[256 * BLOCK];
	struct stat st;

	if (fstat(fd, &st))
		return -errno;
	if ((u64)st.st_size > MAX_FILE_SIZE)
		return -EFBIG;

	blake2b__init(&state);
	while (!cancel || !READ_ONCE(*cancel)) {
		size_t len = min_t(u64, sizeof(buf), st.st_size - state.length);
		ssize_t got = preadn(fd, buf, len, state.length);

		if (got != (ssize_t)len)
			return got < 0 ? -errno : -ESTALE;

		if (state.length + len == (u64)st.st_size) {
			blake2b__finish(&state, buf, len, digest);
			return 0;
		}
		for (size_t i = 0; i < len; i += BLOCK)
			compress_block(&state, buf + i, BLOCK, /*last=*/false);
	}
	return -ECANCELED;
}

bool fd__has_digest(int fd, const struct build_id *digest)
{
	struct build_id found;

	return digest->size == BUILD_ID_SIZE && !fd__digest(fd, &found, /*cancel=*/NULL) &&
	       !memcmp(found.data, digest->data, BUILD_ID_SIZE);
}
