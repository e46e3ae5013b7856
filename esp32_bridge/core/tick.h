/* The core has no clock, and counts the calls of its `tick` functions. Time in which its thread
 * does not run is thus not held against the peer or the controller. */
#ifndef MLB_TICK_H
#define MLB_TICK_H

#define MLB_TICK_MS          100
#define MLB_TICKS_PER_SECOND (1000 / MLB_TICK_MS)

#endif
