#include "launch/features.h"

#include <string.h>

#include "system/gpu.h"
#include "system/topology.h"
#include "transport/transport.h"

Phrase built_features(void)
{
    Phrase list = phrase("%s%s", topology_built ? " hwloc" : "", gpu_built ? " cuda" : "");
    for (size_t i = 1; transports[i]; i++) /* the first is MPI */
        if (!transports[i]->cannot[NEED_LIBRARY])
            list = phrase("%s %s", list.text, transport_names[i]);
    return phrase("%s", *list.text ? list.text + 1 : "none");
}

/* The first line, with its white space closed up, and without Open MPI's list of build details. */
Phrase mpi_library_name(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    Phrase name = {""};
    for (char *rest = version; rest;) {
        const char *word = strsep(&rest, " \t");
        if (*word && !text_equal(word, "Version:"))
            name = phrase("%s%s%s", name.text, *name.text ? " " : "", word);
    }
    return name;
}
