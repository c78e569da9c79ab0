// Loads a library when it is first called. Loading them all at start would double the time that it takes to deliver a
// mail, which needs none of them.
//
// Each function below stands in for the library's own, so the linker drops the library (see contrib/link). One that is
// missing from these lists still works, but has its library loaded at start again; a test notices.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

// Linux's 64-bit calling conventions pass every integer and pointer as one word, and ignore words left over. So one
// signature serves for any function with no floating-point, structure or variadic argument.
typedef uintptr_t word;
typedef word (*function)(word, word, word, word, word, word, word, word);

static function load(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY), *address = handle ? dlsym(handle, name) : NULL;
    if (address) return (function)address;
    dprintf(STDERR_FILENO, "mayfly: %s\nmayfly: hint: install the package that holds %s\n", dlerror(), library);
    _exit(EX_TEMPFAIL);
}

#define FORWARD(library, name)                                                                            \
    __attribute__((visibility("hidden"))) word name(word a, word b, word c, word d, word e, word f, word g, \
                                                    word h) {                                             \
        static _Atomic(function) real;                                                                    \
        if (!real) real = load(library, #name);                                                           \
        return real(a, b, c, d, e, f, g, h);                                                              \
    }

#define GLIB(name) FORWARD("libglib-2.0.so.0", name)
GLIB(g_error_free) GLIB(g_free) GLIB(g_key_file_free) GLIB(g_key_file_get_groups) GLIB(g_key_file_get_keys)
GLIB(g_key_file_get_value) GLIB(g_key_file_load_from_data) GLIB(g_key_file_new) GLIB(g_strfreev) GLIB(g_strv_length)

#define GMIME(name) FORWARD("libgmime-3.0.so.0", name)
GMIME(g_bytes_get_data) GMIME(g_content_type_guess) GMIME(g_date_time_to_unix) GMIME(g_date_time_unref)
GMIME(g_log_set_default_handler) GMIME(g_mime_autocrypt_header_get_keydata)
GMIME(g_mime_autocrypt_header_new_from_string) GMIME(g_mime_content_type_get_mime_type)
GMIME(g_mime_content_type_get_parameter) GMIME(g_mime_content_type_parse) GMIME(g_mime_data_wrapper_get_encoding)
GMIME(g_mime_data_wrapper_get_stream) GMIME(g_mime_data_wrapper_new_with_stream) GMIME(g_mime_filter_basic_new)
GMIME(g_mime_filter_filter) GMIME(g_mime_header_get_offset) GMIME(g_mime_header_get_raw_value)
GMIME(g_mime_header_list_get_count) GMIME(g_mime_header_list_get_header) GMIME(g_mime_header_list_get_header_at)
GMIME(g_mime_header_set_raw_value) GMIME(g_mime_iconv_close) GMIME(g_mime_iconv_open) GMIME(g_mime_init)
GMIME(g_mime_message_get_mime_part) GMIME(g_mime_message_part_get_message) GMIME(g_mime_message_part_get_type)
GMIME(g_mime_multipart_get_count) GMIME(g_mime_multipart_get_epilogue) GMIME(g_mime_multipart_get_part)
GMIME(g_mime_multipart_get_prologue) GMIME(g_mime_multipart_get_type) GMIME(g_mime_object_append_header)
GMIME(g_mime_object_encode) GMIME(g_mime_object_get_content_disposition_parameter) GMIME(g_mime_object_get_content_type)
GMIME(g_mime_object_get_disposition) GMIME(g_mime_object_get_header_list) GMIME(g_mime_object_get_type)
GMIME(g_mime_object_set_content_type) GMIME(g_mime_object_write_to_stream) GMIME(g_mime_parser_construct_part)
GMIME(g_mime_parser_new_with_stream) GMIME(g_mime_part_get_content) GMIME(g_mime_part_get_type) GMIME(g_mime_part_new)
GMIME(g_mime_part_set_content) GMIME(g_mime_part_set_content_encoding) GMIME(g_mime_part_set_filename)
GMIME(g_mime_references_free) GMIME(g_mime_references_get_message_id) GMIME(g_mime_references_length)
GMIME(g_mime_references_parse) GMIME(g_mime_stream_mem_get_byte_array) GMIME(g_mime_stream_mem_get_type)
GMIME(g_mime_stream_mem_new) GMIME(g_mime_stream_mem_new_with_buffer) GMIME(g_mime_utils_header_decode_date)
GMIME(g_mime_utils_header_decode_text) GMIME(g_mime_utils_header_encode_phrase) GMIME(g_object_unref)
GMIME(g_type_check_instance_is_a) GMIME(internet_address_mailbox_get_idn_addr) GMIME(internet_address_mailbox_get_type)
GMIME(internet_address_mailbox_new)

#define GPGME(name) FORWARD("libgpgme.so.11", name)
GPGME(gpgme_check_version) GPGME(gpgme_ctx_set_engine_info) GPGME(gpgme_data_new) GPGME(gpgme_data_new_from_cbs)
GPGME(gpgme_data_new_from_mem) GPGME(gpgme_data_release) GPGME(gpgme_engine_check_version) GPGME(gpgme_err_set_errno)
GPGME(gpgme_get_key) GPGME(gpgme_io_writen) GPGME(gpgme_key_unref) GPGME(gpgme_new) GPGME(gpgme_op_adduid)
GPGME(gpgme_op_createkey) GPGME(gpgme_op_createsubkey) GPGME(gpgme_op_decrypt) GPGME(gpgme_op_decrypt_result)
GPGME(gpgme_op_decrypt_verify) GPGME(gpgme_op_encrypt_sign_ext) GPGME(gpgme_op_export) GPGME(gpgme_op_genkey_result)
GPGME(gpgme_op_import) GPGME(gpgme_op_interact) GPGME(gpgme_op_keylist_next) GPGME(gpgme_op_keylist_start)
GPGME(gpgme_op_passwd) GPGME(gpgme_op_verify) GPGME(gpgme_op_verify_result) GPGME(gpgme_release) GPGME(gpgme_set_armor)
GPGME(gpgme_set_ctx_flag) GPGME(gpgme_set_offline) GPGME(gpgme_set_passphrase_cb) GPGME(gpgme_set_pinentry_mode)
GPGME(gpgme_signers_add) GPGME(gpgme_strerror)
GPGME(gpgme_get_dirinfo) GPGME(gpgme_op_import_result) GPGME(gpgme_op_set_uid_flag)

#define CURSES(name) FORWARD("libncursesw.so.6", name)
CURSES(alloc_pair) CURSES(cbreak) CURSES(curs_set) CURSES(endwin) CURSES(flushinp) CURSES(getmaxx) CURSES(getmaxy)
CURSES(has_colors) CURSES(keypad) CURSES(newterm) CURSES(newwin) CURSES(noecho) CURSES(set_escdelay) CURSES(start_color)
CURSES(tigetnum) CURSES(use_default_colors) CURSES(waddstr) CURSES(wattr_set) CURSES(werase) CURSES(wget_wch)
CURSES(wmove) CURSES(wrefresh) CURSES(wtimeout)

#define QRENCODE(name) FORWARD("libqrencode.so.4", name)
QRENCODE(QRcode_encodeString8bit) QRENCODE(QRcode_free)
