/* Reads text files, and splits them into lines. */
#include "tune/lines.h"

#include "format/file.h"

#include <string.h>

bool lines_next(line_reader *self) {
    static const char mark[] = "\xEF\xBB\xBF";
    if (self->bytes == 0)
        return false;
    size_t start = self->bytes >= 3 && memcmp(self->data, mark, 3) == 0 ? 3 : 0;
    size_t end = start;
    while (end < self->bytes && self->data[end] != '\n' && self->data[end] != '\r')
        end++;
    self->line = self->data + start;
    self->length = end - start;
    self->number++;
    if (end + 1 < self->bytes && self->data[end] == '\r' && self->data[end + 1] == '\n')
        end++;
    end += end < self->bytes;
    self->data += end;
    self->bytes -= end;
    return true;
}

static void append_utf8(text *out, unsigned code) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[4] = {(unsigned char)(leads[more] | code >> 6 * more)};
    for (int i = 1; i <= more; i++)
        bytes[i] = (unsigned char)(0x80 | (code >> 6 * (more - i) & 0x3F));
    text_append(out, (const char *)bytes, (size_t)more + 1);
}

/* Windows saves "Unicode text" as UTF-16. A stray surrogate stays as bytes that no word has. */
static void decode_utf16(text *content) {
    const unsigned char *bytes = (const unsigned char *)text_string(content);
    if (content->length < 2 || bytes[0] + bytes[1] != 0xFF + 0xFE)
        return;
    int high = bytes[0] == 0xFF;
    text decoded = {0};
    for (size_t at = 2; at + 1 < content->length; at += 2) {
        unsigned code = (unsigned)bytes[at + high] << 8 | bytes[at + !high];
        if (code >> 10 == 0x36 && at + 3 < content->length && bytes[at + 2 + high] >> 2 == 0x37) {
            at += 2;
            code =
                0x10000 + ((code & 0x3FF) << 10 | (bytes[at + high] & 3U) << 8 | bytes[at + !high]);
        }
        append_utf8(&decoded, code);
    }
    text_free(content);
    *content = decoded;
}

fftgen_status lines_read(const char *path, text *content) {
    text_free(content);
    fftgen_status status = file_read_at_most(path, (size_t)LINES_MOST_MIB << 20, content);
    if (status == FFTGEN_BAD_FILE)
        return error_set(status, "%s is over %d MiB", path, LINES_MOST_MIB);
    TRY(status);
    decode_utf16(content);
    if (content->failed)
        return error_no_memory();
    line_reader reader = {.data = content->data, .bytes = content->length};
    while (lines_next(&reader))
        if (reader.number > LINES_MOST)
            return error_set(FFTGEN_BAD_FILE, "%s has over %d lines", path, LINES_MOST);
    return FFTGEN_OK;
}
