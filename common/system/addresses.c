#include "system/addresses.h"

#include <ifaddrs.h>
#include <string.h>

/* An IPv4 address itself, or the two halves of an IPv6 one folded together. */
static uint64_t address_key(const struct sockaddr *any)
{
    const Address *address = (const Address *)(const void *)any;
    uint64_t halves[2];
    if (any->sa_family == AF_INET)
        return address->v4.sin_addr.s_addr;
    if (any->sa_family != AF_INET6)
        return 0;
    memcpy(halves, &address->v6.sin6_addr, sizeof halves);
    return halves[0] ^ halves[1];
}

void host_addresses(uint64_t keys[HOST_ADDRESSES])
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return;
    int count = 0;
    for (const struct ifaddrs *each = all; each && count < HOST_ADDRESSES; each = each->ifa_next)
        if (each->ifa_addr && address_key(each->ifa_addr) != 0)
            keys[count++] = address_key(each->ifa_addr);
    freeifaddrs(all);
}

int address_book_find(const AddressBook *book, const Address *address)
{
    uint64_t key = address_key(&address->any);
    int found = -1;
    for (int i = 0; key != 0 && i < book->hosts * HOST_ADDRESSES; i++) {
        if (book->keys[i] != key)
            continue;
        if (found >= 0 && found != i / HOST_ADDRESSES)
            return -1;
        found = i / HOST_ADDRESSES;
    }
    return found;
}
