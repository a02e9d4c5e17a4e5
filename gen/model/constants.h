/* The constants that are fitted to measurements: those of the cost model, and those by which the
 * tuner forecasts the model's error. `make calibrate` fits them to bench/calibration/data/, and
 * writes fitted.c. Times are in cycles of one multiprocessor. */
#ifndef FFTGEN_GEN_MODEL_CONSTANTS_H
#define FFTGEN_GEN_MODEL_CONSTANTS_H

#include "gen/model/traits.h"

/* X(name, a rough guess from which the fit starts) */
#define MODEL_CONSTANTS(X)                                                                         \
    X(port_bytes, 40)       /* bytes a cycle between one multiprocessor and L2 */                  \
    X(cache_bytes, 30)      /* the same, when every multiprocessor is busy with L2 */              \
    X(remote_bytes, 15)     /* bytes a cycle to the other blocks of a cluster */                   \
    X(small_l1, 0.4)        /* how much that port slows when tiles leave L1 the least room */      \
    X(small_l1_wait, 0.6)   /* the share of others' time at it that a block then waits */          \
    X(cluster_l1_wait, 0.3) /* the same in a cluster, where much of that traffic passes L1 by */   \
    X(larger_l1, 0.4)       /* the share of these that is left when L1 is a step larger */         \
    X(latency, 600)         /* of a block's start, its first load and its last store */            \
    X(far_latency, 300)     /* more of that if it loads from device memory */                      \
    X(far_bytes, 80)        /* and the bytes that it then loads in each further cycle */           \
    X(unfetched, 0.3)       /* the share of both that is left if it was prefetched */              \
    X(prefetching, 0.3)     /* the cost to L2 of prefetching a byte, over that of loading it */    \
    X(prefetch_wait, 100)   /* and to the block that asks */                                       \
    X(launch, 1500)         /* from the end of one kernel to the start of the next one's work */   \
    X(clearing, 1500)       /* more of that if counters must be cleared in between */              \
    X(cluster_start, 500)   /* or if it has clusters */                                            \
    X(block_rate, 1)        /* cycles between the starts of two blocks, over the whole device */   \
    X(last_block, 0.7)      /* the share of its time alone that the last block adds to that */     \
    X(lockstep, 0.6)        /* the share of overlap that blocks lose by starting together */       \
    X(ramp, 0.3)            /* the share of a block's time alone that no memory traffic hides */   \
    X(crowded_ramp, 0.2)    /* and the share of the further time that a full wave takes */         \
    X(cold_code, 1)         /* cycles to fetch an instruction for the first time */                \
    X(cold_table, 200)      /* and to wait for a step's first load of a table */                   \
    X(residence, 0.9)       /* the share of L2 that arrays fill when half their reads miss it */   \
    X(passed_on, 0.8)       /* their size for data that the kernel before has just written */      \
    X(barrier, 120)         /* the wait at one */                                                  \
    X(ticket, 3000)         /* of drawing one, and of waiting for the pass before */               \
    X(ticket_block, 400)    /* more of that for each resident block */                             \
    X(handover, 600)        /* of passing data on within a cluster */                              \
    X(skew, 1500)           /* more of that if other blocks share its multiprocessors */           \
    X(skew_block, 130)      /* and then for each block of the cluster */                           \
    X(cluster_idle, 0.011)  /* the share of blocks that clusters keep from being resident */       \
    X(wide_cluster, 0.03)   /* more of that with over eight blocks in a cluster */                 \
    X(odd_cluster, 0.005)   /* and for each block, if their number is not a power of two */        \
    X(uneven_warps, 0.2)    /* the share of a scheduler's idle slots that others cannot fill */    \
    X(item, 4)              /* instructions for an item's indices */                               \
    X(item_line, 3)         /* more of those if the tile has several lines */                      \
    X(pairing, 8)           /* and more if it is a pair of a real transform's frequencies */       \
    X(uneven, 30)           /* instructions to send a point to a block found by division */        \
    X(straddling, 13)       /* or to a block that its thread alone does not determine */           \
    X(real_send, 5)         /* or in a real transform */                                           \
    X(idle_warp, 0.7)       /* the share of a warp's instructions that it runs with no item */     \
    X(issue, 0.8)           /* cycles of a scheduler for an instruction */                         \
    X(wave, 0.7)            /* cycles of L1 for 128 bytes */                                       \
    X(warp_rate, 2)         /* cycles between two instructions of one warp */                      \
    X(overlap, 0.5)         /* how much of the less busy pipeline's time is not hidden */          \
    X(queueing, 1)          /* how much of a queued block's work another must wait out */          \
    X(softness, 0.06)       /* how much two equal bounds add to each other */                      \
    X(cache_softness, 0.5)  /* the same for L2 and device memory */                                \
    X(load_burst, 6)        /* bytes that each stretch of memory costs beyond its own */           \
    X(store_burst, 13)      /* the same for a store */                                             \
    X(cache_burst, 8)       /* the same for a load from L2 */                                      \
    X(ragged, 0.2)          /* the cost of the unused part of a cache line that is loaded */       \
    X(ragged_store, 0.6)    /* and of a pair of sectors that a store must first fetch */           \
    X(part_sector, 16)      /* bytes that L2 spends on a store to part of a sector */              \
    X(gather, 1.6)          /* bank conflicts of a permuted access */                              \
    X(conflict, 0.14)       /* and of an exchange whose digits are not powers of two */            \
    X(line_conflict, 0.08)  /* more of those if the tile has several lines */                      \
    X(mirror_conflict, 0.3) /* or if it pairs frequencies with their mirrors */                    \
    X(split_conflict, 0.2)  /* or if it is split */                                                \
    X(far_table, 0.14)      /* the share of a large table's reads that go to L2 */                 \
    X(eviction, 0.8)        /* the share of a group as large as L2 that is evicted */              \
    X(in_flight, 0.3)       /* the share of the tiles between two passes that adds to it */        \
    X(cached_code, 4000)    /* instructions of which the cache holds half */                       \
    X(fetch, 0.5)           /* cycles to fetch one that it does not hold */                        \
    X(wide_item, 0.1)       /* the slowing of a kernel for each 32 points in an item beyond 32 */  \
    X(branches, 0.03)       /* and if each of its steps leaves some threads over */                \
    X(split_registers, 0.1) /* the share more that a split exchange keeps in registers */          \
    X(short_store, 8)       /* bytes that the port spends on each stretch that a warp stores */    \
    X(short_load, 8)        /* the same for a load */                                              \
    X(ticket_rate, 7)       /* cycles between two tickets, over the whole device */                \
    X(spill, 0.004)         /* the slowing for each register too many */                           \
    X(item_registers, 2)    /* for the indices of an item that shares none */                      \
    X(pair_registers, 0.9)  /* for such an item of a pairing, over the bytes of a point */         \
    X(table_registers, 0.2) /* for each that a table load fills, as those are issued early */

typedef struct {
#define DECLARE(name, guess) double name;
    MODEL_CONSTANTS(DECLARE)
#undef DECLARE
} cost_model;

/* The logarithm of the model's error, as a Gaussian process over schedules. */
typedef struct {
    double shared; /* the variance that all the schedules of a problem have in common */
    double alike;  /* that which they share as far as their traits are alike */
    double alone;  /* that which each has by itself */
    trait_weights weights;
} error_model;

typedef struct {
    int architecture; /* that the data was measured on, as in fftgen_profile */
    cost_model cost;
    error_model error;
    double spill_bytes; /* of a thread, that would double the time that the model expects */
} calibration;

/* It ends with an entry whose architecture is 0. */
extern const calibration calibrations[];

/* An architecture with no data of its own takes the first. */
static inline const calibration *calibration_for(int architecture) {
    for (const calibration *each = calibrations; each->architecture; each++) {
        if (each->architecture == architecture)
            return each;
    }
    return calibrations;
}

#endif
