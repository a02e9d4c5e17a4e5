/* The IR's operations: what each means, what it takes and yields, and its properties. */
#ifndef FFTGEN_GEN_IR_OPERATIONS_H
#define FFTGEN_GEN_IR_OPERATIONS_H

#define IR_OPERANDS 5

typedef enum {
    IR_VOID,
    IR_BOOL,
    IR_INT,  /* signed, 32 bits */
    IR_WIDE, /* signed, 64 bits: an integer whose range needs them */
    IR_REAL, /* in the kernel's precision */
    IR_PAIR, /* two reals, fresh from a load */
    /* One or two numbers in the node's `format`, which is not the kernel's precision. They can only
     * be loaded, converted and stored. */
    IR_STORED,
    IR_STORED_PAIR,
    IR_TYPE_COUNT
} ir_type;

/* a, b, c, d and e stand for a node's operands. The order of this list means nothing. Those marked
 * (L) are made only by lowering. */
typedef enum {
    IR_CONSTANT, /* `integer`, or `real` rounded to the kernel's precision */
    IR_THREAD,   /* the thread's index in its block */
    IR_BLOCK,    /* the block's index; a cluster is `cluster` consecutive blocks */
    IR_ARGUMENT, /* the launch's value of the formula `name`, or of the real that it names */

    IR_SUM,       /* the sum of `terms` */
    IR_OFFSET,    /* a + `integer` */
    IR_PRODUCT,   /* a * b */
    IR_QUOTIENT,  /* a / b, for a >= 0 and b > 0 */
    IR_REMAINDER, /* a % b, likewise */
    IR_MINIMUM,
    IR_ASSUME, /* a, which the template promises to be within this node's range */
    IR_WIDEN,  /* (L) a, in 64 bits */
    IR_NARROW, /* (L) the low 32 bits of a */

    IR_LESS, /* a < b, of integers */
    IR_EQUAL,
    IR_AND,
    IR_NOT,
    IR_SELECT, /* a ? b : c */

    IR_NEGATE,
    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY, /* if `integer` is set, the simplifier must leave the constant a where it is */
    IR_FMA,      /* a * b + c, rounded once */
    IR_CALL,     /* the ir_call `integer` (gen/ir/calls.h) of a and b */
    IR_PART,     /* lane `integer` of the pair a */
    /* (L) a in another format, rounded to the nearest, with ties to even. Integers saturate, and
     * take NaN as zero. A float of 16 bits converts only to and from f32. */
    IR_CONVERT,
    /* (L) The double a, cut to an f32 whose last bit is set if anything was lost. Rounding that to
     * 16 bits gives what rounding a would, where the nearest f32 might be a false tie. */
    IR_ROUND_TO_ODD,

    /* Element a of `buffer`; zero, with no access, where the guard b is false. b may be NULL. */
    IR_LOAD,
    /* Stores c (and d, if `buffer` has two lanes) at element a where the guard b holds. If e is
     * given, the shared memory is that of the cluster's block of rank e. If `integer` is set too,
     * the store counts towards that block's EXPECT. */
    IR_STORE,
    /* Asks for element a of `buffer` to be brought into the L2 cache, where the guard b holds. It
     * is a hint, which reads nothing. */
    IR_PREFETCH,

    /* A variable carries a value round a loop, or out of a region. Each thread has its own, which
     * starts as a. Only READ and ASSIGN may name it. */
    IR_VARIABLE,
    IR_READ,   /* what the variable a holds now */
    IR_ASSIGN, /* gives the variable a the value b */

    /* Each of these opens a region, which lasts until the matching END. A value that is made inside
     * cannot be used after it. The operand must be the same in all of a block's threads. */
    IR_IF,     /* runs the region if a holds */
    IR_LOOP,   /* runs it a times, and yields the index, from 0 */
    IR_CHOICE, /* holds only CASEs, and runs the one that equals a, if any does */
    IR_CASE,   /* for the value `integer` */
    /* Deals out the indices below a among the block's b threads, and yields each thread's own. The
     * threads then go different ways, so the region holds no barrier. */
    IR_EACH,
    IR_END,

    IR_BARRIER,        /* orders all of a block's earlier accesses before all its later ones */
    IR_SHARED_BARRIER, /* (L) the same for shared memory alone */
    IR_CLUSTER_ARRIVE, /* the two halves of a barrier over a whole cluster */
    IR_CLUSTER_WAIT,
    IR_RELAXED_ARRIVE, /* (L) an ARRIVE that publishes no store to device memory */
    /* Before its ARRIVE, a block says that a elements will be sent to it. RECEIVE waits for just
     * those, which is cheaper than a barrier. Its `integer` is the parity of the earlier ones. */
    IR_EXPECT,
    IR_RECEIVE,
    /* These three act once for the whole block on counter a of `buffer`, and include a barrier. */
    IR_TICKET, /* adds one, and yields the value before */
    IR_SIGNAL, /* adds one, and publishes the block's earlier stores */
    IR_AWAIT,  /* waits for it to reach b, and then sees what was published */
    /* (L) Waits until the kernels before this one have finished. Until then it may work out indices
     * and read tables, but not touch the caller's memory. */
    IR_AWAIT_EARLIER,

    IR_COMMENT, /* `name` */
    IR_OP_COUNT
} ir_op;

typedef enum {
    OP_EFFECT = 1 << 0,     /* it acts, so it is never shared, moved or dropped */
    OP_READS = 1 << 1,      /* its value depends on the effects before it */
    OP_BUFFER = 1 << 2,     /* it has a `buffer` */
    OP_GUARDED = 1 << 3,    /* its operand b is a guard */
    OP_OPENS = 1 << 4,      /* it opens a region */
    OP_BOUNDARY = 1 << 5,   /* no value is computed across it in the printed source */
    OP_BARRIER = 1 << 6,    /* the threads of a block meet there */
    OP_ARITHMETIC = 1 << 7, /* it counts as a floating-point operation */
    OP_FREE = 1 << 8,       /* it costs little or nothing, and is printed wherever it is used */
    OP_FORMULA = 1 << 9,    /* a manifest's formula can express it */
    OP_MODULAR = 1 << 10,   /* the low bits of its result depend only on those of its operands */
} op_property;

/* Types are given as sets, with a bit for each. IR_VOID in a set means that it may be absent, and
 * an empty set that it always is. */
typedef struct {
    const char *name;
    unsigned properties;
    unsigned yields;
    unsigned takes[IR_OPERANDS];
} op_spec;

extern const op_spec ir_operations[IR_OP_COUNT];

#endif
