#include "app/server/channel.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} ControlMessage;

bool channel_send(int channel, Note note) {
    ControlMessage control = {.room = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){&note, sizeof note}, .msg_iovlen = 1};
    if (note.file >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof note.file);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &note.file, sizeof note.file);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    return TEMP_FAILURE_RETRY(sendmsg(channel, &message, MSG_NOSIGNAL)) == sizeof note;
}

bool channel_receive(int channel, Note *note) {
    ControlMessage control = {.room = {0}};
    struct msghdr message = {
        .msg_iov = &(struct iovec){note, sizeof *note},
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    ssize_t size = TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC));
    note->file = -1;
    note->id[DATA_ID_SIZE - 1] = '\0';
    if (size != sizeof *note)
        return false;
    if (CMSG_FIRSTHDR(&message) && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&note->file, CMSG_DATA(&control.header), sizeof note->file);
    return true;
}

int memory_file_new(void) {
    return memfd_create("sqlattest", MFD_CLOEXEC);
}

bool write_fully(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t more = TEMP_FAILURE_RETRY(write(file, (const char *)bytes + done, size - done));
        if (more <= 0)
            return false;
        done += (size_t)more;
    }
    return true;
}

int json_to_memory_file(json_t *json) {
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    int file = memory_file_new();
    if (!text || !write_fully(file, text, strlen(text)))
        descriptor_close(&file);
    return file;
}

json_t *json_from_memory_file(int file) {
    g_autoptr(GBytes) text = file < 0 ? NULL : descriptor_map(file);
    return text ? json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL) : NULL;
}
