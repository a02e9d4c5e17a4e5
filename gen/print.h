/* Printing kernels. print.c and print_value.c decide what is said; a dialect only spells it. */
#ifndef FFTGEN_PRINT_H
#define FFTGEN_PRINT_H

#include "gen/calls.h"
#include "gen/signature.h"

typedef struct printer printer;

/* Patterns are for `say`. */
typedef struct {
    const char *extension;
    calling_rules rules;
    bool counts_blocks;      /* its grid may be larger than asked, so it needs `blocks` */
    bool has_fast_literals;  /* a table written in the source is as fast as one in a buffer */
    int64_t static_shared;   /* a larger tile is sized at launch; 0 if none is */
    const char *types[2][6]; /* by ir_type, in single and in double precision */
    const char *wide_suffix; /* of a literal */
    const char *fma[2];
    const char *cast;              /* from %t and a node */
    const char *calls[CALL_COUNT]; /* where C's spelling does not do: from the operands, or %t */
    const char *constant;          /* up to its value, from %t and %n */
    const char *variable;          /* a whole statement that starts it at zero */
    const char *select;            /* the condition is %1, and the values %2 and %3 */
    const char *launch;            /* how to start `blocks` blocks of %d threads */
    void (*open)(printer *self);   /* everything before the first statement */
    void (*load)(printer *self, const ir_node *node);  /* an expression */
    void (*store)(printer *self, const ir_node *node); /* a statement, but for its semicolon */
    /* Whole lines for a barrier or another such effect; false if it has none. */
    bool (*effect)(printer *self, const ir_node *node);
} dialect;

extern const dialect cuda_dialect;
void cuda_define_joins(printer *self);
extern const dialect opencl_dialect;
extern const dialect wgsl_dialect;
void wgsl_define_calls(printer *self);

struct printer {
    const dialect *language;
    const ir_program *program;
    const ir_kernel *kernel;
    const signature *parameters;
    bool is_double;
    text *out;
    int *names; /* by node: the number in its name, or 0 if it is written out where it is used */
    int depth;
    int barriers; /* printed so far */
};

const dialect *dialect_of(fftgen_target target);
/* Appends the kernel's source file, and describes its parameters. */
fftgen_status print_kernel(const dialect *language, const ir_program *program,
                           const ir_kernel *kernel, signature *parameters, text *out);
/* Appends what the dialect opens with, the statements, and the closing brace. */
fftgen_status print_statements(printer *self);
/* The bytes of shared memory that the launch must ask for. */
int64_t print_dynamic_shared(const dialect *language, const signature *parameters);

/* For dialects. In a pattern, %s takes a string, %d an int, %t an ir_type, %n a node, and %o a node
 * that must bind as tightly as a name. A ^ is the indentation. */
void say(printer *self, const char *pattern, ...);
/* What a named node stands for. */
void say_definition(printer *self, const ir_node *node);
bool kernel_has(const ir_kernel *kernel, ir_op op);
bool kernel_calls(const ir_kernel *kernel, ir_call call);
/* Whether any global buffer is stored as `type`. */
bool kernel_stores(const ir_kernel *kernel, scalar_type type);
/* Whether this barrier is the one between a block's loads and its stores to the same memory. */
bool barrier_guards_memory(const printer *self);

#endif
