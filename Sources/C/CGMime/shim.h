#include <gio/gio.h>
#include <gmime/gmime.h>

// Swift cannot import GObject's type macros. Each of these returns NULL for an object of another type.
#define MF_DOWNCAST(name, Type, is_type) \
    static inline Type *name(void *object) { return is_type(object) ? object : NULL; }
MF_DOWNCAST(mf_as_part, GMimePart, GMIME_IS_PART)
MF_DOWNCAST(mf_as_multipart, GMimeMultipart, GMIME_IS_MULTIPART)
MF_DOWNCAST(mf_as_message_part, GMimeMessagePart, GMIME_IS_MESSAGE_PART)
MF_DOWNCAST(mf_as_object, GMimeObject, GMIME_IS_OBJECT)
MF_DOWNCAST(mf_as_memory_stream, GMimeStreamMem, GMIME_IS_STREAM_MEM)
MF_DOWNCAST(mf_as_mailbox, InternetAddressMailbox, INTERNET_ADDRESS_IS_MAILBOX)
