/* LMS, HSS (RFC 8554, RFC 9858) and SLH-DSA (FIPS 205). It keeps no files and no indexes. */
#ifndef MERKLINK_H
#define MERKLINK_H

#include <merklink/any_stream.h>
#include <merklink/base.h>
#include <merklink/engine.h>
#include <merklink/falcon.h>
#include <merklink/mending.h>
#include <merklink/ml_dsa.h>
#include <merklink/signer.h>
#include <merklink/slh_dsa.h>
#include <merklink/slh_stream.h>
#include <merklink/stream.h>
#include <merklink/verify.h>

#endif
