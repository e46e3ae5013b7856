/*
 * What a build holds. Leave this file as it is: define the settings in a header of your own, and
 * name that in CMake's MERKLINK_CONFIG, or in MKL_CONFIG_FILE. Every file of a program must see the
 * same settings, since they decide how large a stream is.
 */
#ifndef MERKLINK_CONFIG_H
#define MERKLINK_CONFIG_H

#define MKL_WITH_SHA256              0x0001U /* 1 << its row in hashes.def */
#define MKL_WITH_SHAKE256            0x0002U
#define MKL_WITH_EXPERIMENTAL_HASHES 0x7ffcU /* every later row */
#define MKL_WITH_SHA512              0x8000U /* for SLH-DSA's and XMSS's larger sets, and SDS-OTS */

#define MKL_WITH_HSS     0x10000U
#define MKL_WITH_SLH_DSA 0x20000U
#define MKL_WITH_ML_DSA  0x40000U  /* it needs MKL_WITH_SHAKE256 */
#define MKL_WITH_XMSS    0x80000U  /* and XMSS^MT */
#define MKL_WITH_FALCON  0x100000U /* experimental; it needs MKL_WITH_SHAKE256 */

#ifdef MKL_CONFIG_FILE
#include MKL_CONFIG_FILE
#endif

/* The hashes, joined with |. */
#ifndef MKL_HASHES
#define MKL_HASHES 0xffffU
#endif

/* The schemes that merklink/any_stream.h takes, joined with |. */
#ifndef MKL_SCHEMES
#define MKL_SCHEMES 0xffff0000U
#endif

/* The largest set of ML-DSA that a stream has room for: 44, 65 or 87. */
#ifndef MKL_ML_DSA_LARGEST
#define MKL_ML_DSA_LARGEST 87
#endif

/* The largest set of Falcon that a stream has room for: 512 or 1024. */
#ifndef MKL_FALCON_LARGEST
#define MKL_FALCON_LARGEST 1024
#endif

/* 1 for hashes that are written for speed and not for size. */
#ifndef MKL_FAST_HASHES
#define MKL_FAST_HASHES 0
#endif

/* 1 if you supply SHA-256's blocks: see merklink/sha256_hook.h. */
#ifndef MKL_SHA256_HOOK
#define MKL_SHA256_HOOK 0
#endif

/* 1 if the attestation prover takes a verifier's key of XMSS, as well as one of HSS. */
#ifndef MKL_PROVER_TAKES_XMSS
#define MKL_PROVER_TAKES_XMSS (((MKL_SCHEMES)&MKL_WITH_XMSS) != 0)
#endif

/* How much stack is wiped after work on secrets. The default is for a PC. */
#ifndef MKL_DEEPEST_CALLEE_BYTES
#define MKL_DEEPEST_CALLEE_BYTES 32768
#endif

#if !(MKL_HASHES) || ((MKL_HASHES)&0xffff0000U)
#error "MKL_HASHES must name hashes, such as MKL_WITH_SHA256"
#endif
#if !(MKL_SCHEMES) || ((MKL_SCHEMES)&0xffffU)
#error "MKL_SCHEMES must name schemes, such as MKL_WITH_HSS"
#endif
#if MKL_ML_DSA_LARGEST != 44 && MKL_ML_DSA_LARGEST != 65 && MKL_ML_DSA_LARGEST != 87
#error "MKL_ML_DSA_LARGEST must be 44, 65 or 87"
#endif
#if MKL_FALCON_LARGEST != 512 && MKL_FALCON_LARGEST != 1024
#error "MKL_FALCON_LARGEST must be 512 or 1024"
#endif

#endif
