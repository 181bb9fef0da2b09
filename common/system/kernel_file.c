#include "system/kernel_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int kernel_file_open(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return descriptor;
}

const char *kernel_file_read(int descriptor, char *buffer, size_t size)
{
    ssize_t length = descriptor < 0 ? 0 : pread(descriptor, buffer, size - 1, 0);
    buffer[MAX_OF(length, 0)] = '\0';
    return buffer;
}

int64_t number_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    if (!found)
        return UNAVAILABLE;
    char *end;
    int64_t number = strtoll(found + strlen(key), &end, 10);
    return end == found + strlen(key) ? UNAVAILABLE : number;
}

static const char *read_once(const char *folder, const char *name, char *buffer, size_t size)
{
    int descriptor = kernel_file_open(folder, name);
    kernel_file_read(descriptor, buffer, size);
    if (descriptor >= 0)
        close(descriptor);
    return buffer;
}

int64_t kernel_file_number(const char *folder, const char *name, const char *key)
{
    char text[8192];
    return number_after(read_once(folder, name, text, sizeof text), key);
}

static bool lists(char *controllers, const char *wanted)
{
    while (controllers)
        if (text_equal(strsep(&controllers, ","), wanted))
            return true;
    return false;
}

Texts cgroup_folders(const char *root, const char *controller)
{
    Texts folders = {0};
    char text[8192], *rest = text;
    read_once(root, "proc/self/cgroup", text, sizeof text);
    while (rest) {
        char *path = strsep(&rest, "\n"); /* ID:CONTROLLERS:PATH */
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (!path || (*controllers && !lists(controllers, controller)))
            continue;
        const char *mount = *controllers ? controller : ".";
        for (char *cut = path + strlen(path); cut; cut = strrchr(path, '/')) {
            *cut = '\0';
            if (!text_equal(path, "/"))
                array_push(folders, text_format("%s/sys/fs/cgroup/%s%s", root, mount, path));
        }
    }
    return folders;
}
