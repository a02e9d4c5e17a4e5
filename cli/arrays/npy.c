/* NumPy's .npy files, versions 1 to 3: a magic string, a version, the length of a header, the
 * header as a Python dictionary, and the numbers. */
#include "cli/arrays/npy.h"

#include "format/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_AT = MAGIC_BYTES + 2, ALIGNMENT = 64 };
#define MOST_BYTES (INT64_C(1) << 62)

static char host_order(void) {
    const uint16_t one = 1;
    return *(const unsigned char *)&one ? '<' : '>';
}

typedef struct {
    const unsigned char *at;
    const unsigned char *end;
} scanner;

/* The next character that is not white space, or 0 at the end. */
static int peek(scanner *from) {
    while (from->at < from->end && *from->at && strchr(" \t\r\n", *from->at))
        from->at++;
    return from->at < from->end ? *from->at : 0;
}

static bool accept(scanner *from, const char *token) {
    size_t length = strlen(token);
    if (!peek(from) || (size_t)(from->end - from->at) < length ||
        memcmp(from->at, token, length) != 0)
        return false;
    from->at += length;
    return true;
}

static bool read_string(scanner *from, char *string, size_t capacity) {
    int quote = peek(from);
    if (quote != '\'' && quote != '"')
        return false;
    from->at++;
    for (size_t length = 0; from->at < from->end && length < capacity; length++) {
        bool is_last = *from->at == quote;
        string[length] = (char)(is_last ? 0 : *from->at);
        from->at++;
        if (is_last)
            return true;
    }
    return false;
}

static fftgen_status damaged_header(void) {
    return error_set(FFTGEN_BAD_FILE, "the .npy header is damaged");
}

static fftgen_status read_shape(scanner *from, array *self) {
    if (!accept(from, "("))
        return damaged_header();
    for (self->rank = 0; !accept(from, ")"); self->rank++) {
        if (self->rank == ARRAY_DIMS)
            return error_set(FFTGEN_UNSUPPORTED, "it has over %d axes", ARRAY_DIMS);
        if (peek(from) < '0' || peek(from) > '9')
            return damaged_header();
        int64_t extent = 0;
        for (; from->at < from->end && *from->at >= '0' && *from->at <= '9'; from->at++) {
            if (extent > MOST_BYTES / 10)
                return damaged_header();
            extent = 10 * extent + (*from->at - '0');
        }
        self->shape[self->rank] = extent;
        accept(from, "L"); /* Python 2's long integers */
        if (!accept(from, ",") && peek(from) != ')')
            return damaged_header();
    }
    return FFTGEN_OK;
}

static fftgen_status read_type(const char *name, number_type *type) {
    static const struct {
        const char *name;
        number_family family;
        int bytes;
    } known[] = {{"b1", FAMILY_UNSIGNED, 1}, {"u1", FAMILY_UNSIGNED, 1}, {"u2", FAMILY_UNSIGNED, 2},
                 {"u4", FAMILY_UNSIGNED, 4}, {"u8", FAMILY_UNSIGNED, 8}, {"i1", FAMILY_SIGNED, 1},
                 {"i2", FAMILY_SIGNED, 2},   {"i4", FAMILY_SIGNED, 4},   {"i8", FAMILY_SIGNED, 8},
                 {"f2", FAMILY_FLOAT, 2},    {"f4", FAMILY_FLOAT, 4},    {"f8", FAMILY_FLOAT, 8},
                 {"c8", FAMILY_FLOAT, 4},    {"c16", FAMILY_FLOAT, 8}};
    bool has_order = *name && strchr("<>|=", *name);
    const char *code = has_order ? name + 1 : name;
    bool swapped = (*name == '<' || *name == '>') && *name != host_order();
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(code, known[i].name) == 0) {
            *type = (number_type){known[i].family, known[i].bytes, *code == 'c', swapped};
            return FFTGEN_OK;
        }
    }
    return error_set(FFTGEN_UNSUPPORTED,
                     "the type '%s' is not an integer, float or complex of up to 64-bit parts",
                     name);
}

/* The three keys of the header's dictionary. */
typedef struct {
    char type[32];
    bool has_order;
    bool is_fortran;
    bool has_shape;
} header_keys;

static fftgen_status read_member(scanner *from, header_keys *found, array *self) {
    char key[16];
    if (!read_string(from, key, sizeof key) || !accept(from, ":"))
        return damaged_header();
    bool is_sound = false;
    if (strcmp(key, "descr") == 0) {
        if (peek(from) == '[')
            return error_set(FFTGEN_UNSUPPORTED, "it holds records, not plain numbers");
        is_sound = read_string(from, found->type, sizeof found->type);
    } else if (strcmp(key, "fortran_order") == 0) {
        found->has_order = true;
        found->is_fortran = accept(from, "True");
        is_sound = found->is_fortran || accept(from, "False");
    } else if (strcmp(key, "shape") == 0) {
        TRY(read_shape(from, self));
        found->has_shape = true;
        is_sound = true;
    }
    return is_sound && (accept(from, ",") || peek(from) == '}') ? FFTGEN_OK : damaged_header();
}

static fftgen_status read_header(scanner *from, array *self, bool *is_fortran) {
    header_keys found = {.type = ""};
    if (!accept(from, "{"))
        return damaged_header();
    while (!accept(from, "}"))
        TRY(read_member(from, &found, self));
    if (!found.type[0] || !found.has_order || !found.has_shape)
        return damaged_header();
    *is_fortran = found.is_fortran;
    return read_type(found.type, &self->type);
}

/* Sets the strides of a dense array, and finds its size. */
static fftgen_status lay_out(array *self, bool is_fortran, int64_t *bytes) {
    int64_t stride = number_bytes(self->type);
    self->imaginary = self->type.bytes;
    for (int i = 0; i < self->rank; i++) {
        int dim = is_fortran ? i : self->rank - 1 - i;
        self->stride[dim] = stride;
        if (self->shape[dim] > MOST_BYTES / stride)
            return error_set(FFTGEN_BAD_FILE, "the array's size overflows");
        stride *= self->shape[dim] > 0 ? self->shape[dim] : 1;
    }
    *bytes = array_count(self, self->rank) * number_bytes(self->type);
    return FFTGEN_OK;
}

fftgen_status npy_parse(unsigned char *bytes, size_t count, array *self) {
    if (count >= 2 && memcmp(bytes, "PK", 2) == 0)
        return error_set(FFTGEN_BAD_FILE,
                         "it is a zip or .npz archive; unpack the .npy file in it");
    if (count < LENGTH_AT + 4 || memcmp(bytes, magic, MAGIC_BYTES) != 0)
        return error_set(FFTGEN_BAD_FILE, "it is not a .npy file");
    int version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return error_set(FFTGEN_UNSUPPORTED, "its .npy version is %d, not 1, 2 or 3", version);
    size_t start = LENGTH_AT + (version == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t at = start; at > LENGTH_AT; at--)
        length = length << 8 | bytes[at - 1];
    if (length > count - start)
        return error_set(FFTGEN_BAD_FILE, "it is cut short, inside its header");
    scanner header = {bytes + start, bytes + start + length};
    bool is_fortran = false;
    int64_t needed = 0;
    TRY(read_header(&header, self, &is_fortran));
    TRY(lay_out(self, is_fortran, &needed));
    if ((uint64_t)needed > count - start - length)
        return error_set(FFTGEN_BAD_FILE,
                         "it is cut short: it has %zu of its %" PRId64 " bytes of data",
                         count - start - length, needed);
    self->data = bytes + start + length;
    return FFTGEN_OK;
}

static fftgen_status failure(const char *action, const char *path, int cause) {
    return error_set(FFTGEN_IO_ERROR, "cannot %s %s: %s", action, path, strerror(cause));
}

/* Returns 0, or the cause as errno would hold it. */
static int map(int descriptor, int protection, npy_file *self) {
    void *mapping = mmap(NULL, self->bytes, protection, MAP_SHARED, descriptor, 0);
    if (mapping == MAP_FAILED)
        return errno;
    self->mapping = mapping;
    return 0;
}

fftgen_status npy_open(const char *path, npy_file *self) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return failure("read", path, errno);
    if (!S_ISREG(facts.st_mode))
        return error_set(FFTGEN_IO_ERROR, "cannot read %s: it is not a regular file", path);
    if (facts.st_size == 0)
        return error_set(FFTGEN_BAD_FILE, "%s: it is empty", path);
    self->bytes = (size_t)facts.st_size;
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return failure("read", path, errno);
    int cause = map(descriptor, PROT_READ, self);
    close(descriptor);
    if (!self->mapping)
        return failure("read", path, cause);
    fftgen_status status = npy_parse(self->mapping, self->bytes, &self->array);
    return status == FFTGEN_OK ? status : error_set(status, "%s: %s", path, fftgen_error());
}

/* A header of version 1, padded so that the numbers are aligned. */
typedef struct {
    char bytes[2 * ALIGNMENT + 24 * ARRAY_DIMS];
    size_t length;
} npy_header;

static void write_header(const array *self, npy_header *header) {
    static const char family_codes[] = {
        [FAMILY_SIGNED] = 'i', [FAMILY_UNSIGNED] = 'u', [FAMILY_FLOAT] = 'f'};
    number_type type = self->type;
    char *start = header->bytes + LENGTH_AT + 2;
    char *end = start;
    end += sprintf(end, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                   type.bytes == 1 ? '|' : host_order(),
                   type.is_complex ? 'c' : family_codes[type.family], number_bytes(type));
    for (int dim = 0; dim < self->rank; dim++)
        end += sprintf(end, "%s%" PRId64, dim > 0 ? ", " : "", self->shape[dim]);
    end += sprintf(end, "%s), }", self->rank == 1 ? "," : "");
    end += sprintf(end, "%*s\n", (int)(ALIGNMENT - 1 - (end - header->bytes) % ALIGNMENT), "");
    header->length = (size_t)(end - header->bytes);

    const unsigned char version_and_length[] = {1, 0, (end - start) & 0xFF, (end - start) >> 8};
    memcpy(header->bytes, magic, MAGIC_BYTES);
    memcpy(header->bytes + MAGIC_BYTES, version_and_length, sizeof version_and_length);
}

static fftgen_status begin_file(const npy_header *header, int64_t data_bytes, npy_file *self) {
    int descriptor = -1;
    TRY(fftgen_replacement_open(self->path, &self->replacement, &descriptor));
    self->bytes = header->length + (size_t)data_bytes;
    /* With its blocks set aside now, a full disk cannot fault a later store. */
    int cause = posix_fallocate(descriptor, 0, (off_t)self->bytes);
    if (cause == 0)
        cause = map(descriptor, PROT_READ | PROT_WRITE, self);
    if (!self->mapping)
        return failure("write", self->path, cause);
    memcpy(self->mapping, header->bytes, header->length);
    self->array.data = (unsigned char *)self->mapping + header->length;
    return FFTGEN_OK;
}

fftgen_status npy_create(const char *path, const array *like, npy_file *self) {
    self->path = path;
    self->array = *like;
    number_type *type = &self->array.type;
    if (type->family == FAMILY_BFLOAT || (type->is_complex && type->bytes < 4))
        *type = number_type_of("f32", type->is_complex);
    else if (type->is_complex && number_is_integer(*type))
        *type = number_type_of("f64", true);
    int64_t bytes = 0;
    TRY(lay_out(&self->array, false, &bytes));
    npy_header header;
    write_header(&self->array, &header);
    return begin_file(&header, bytes, self);
}

fftgen_status npy_commit(npy_file *self) {
    if (msync(self->mapping, self->bytes, MS_SYNC) != 0)
        return failure("write", self->path, errno);
    return fftgen_replacement_commit(self->replacement);
}

void npy_close(npy_file *self) {
    if (self->mapping)
        munmap(self->mapping, self->bytes);
    fftgen_replacement_close(self->replacement);
}

bool npy_is_file(const char *path) {
    char start[MAGIC_BYTES];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    bool has_magic = fread(start, 1, sizeof start, file) == sizeof start &&
                     memcmp(start, magic, sizeof start) == 0;
    fclose(file);
    return has_magic;
}

bool npy_is_name(const char *path) {
    size_t length = strlen(path);
    return length > 4 && strcasecmp(path + length - 4, ".npy") == 0;
}
