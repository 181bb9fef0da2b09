# Steady slowness on TCP.

DEEP='burst 16k limit 4m'

# Otherwise a rule would meet dozens of segments as one packet.
SINGLE_SEGMENTS='ip -n node0 link set eth0 gso_max_segs 1'

recipe_small_sockbuf() {
    local bytes
    bytes=$(pick "$1" 4096 0)
    emulate 2 1 --mca btl_tcp_sndbuf "$bytes" --mca btl_tcp_rcvbuf "$bytes" \
        "$P2PBENCH" bandwidth -m 256K -n 8 -t 20 --format json "${@:2}"
}

# The library also uses a slow management network.
recipe_wrong_interface() {
    local second='ip -n node0 link add mgmt0 type veth peer name mgmt0 netns node1' node
    for node in 0 1; do
        second+="; ip -n node$node address add 10.78.0.$((node + 1))/24 dev mgmt0"
        second+="; ip -n node$node link set mgmt0 up"
        second+="; tc -n node$node qdisc add dev mgmt0 root tbf rate 200mbit $DEEP"
    done
    SETUP=$second emulate 2 1 env OMPI_MCA_btl_tcp_if_include="$(pick "$1" eth0,mgmt0 eth0)" \
        "$P2PBENCH" bandwidth -m 1M -n 4 -t 6 --format json "${@:2}"
}

recipe_one_way_slow() {
    QUEUE="tbf rate 1gbit $DEEP" QUEUE_0="tbf rate $(pick "$1" 100mbit 1gbit) $DEEP" \
        emulate 2 1 "$P2PBENCH" bibandwidth -m 128K -n 2 -t 15 --format json "${@:2}"
}

# One packet in 200 to node1 is dropped.
recipe_random_loss() {
    local rules='add table ip f; add chain ip f c { type filter hook input priority 0; };'
    rules+=" add rule ip f c ip saddr 10.77.0.$(pick "$1" 1 99) numgen random mod 200 == 0 drop"
    SETUP="$SINGLE_SEGMENTS; ip netns exec node1 nft '$rules'" emulate 2 1 \
        "$P2PBENCH" bandwidth -m 256K -n 16 -t 12 --format json "${@:2}"
}

# One packet in 64, going by its IP identifier, takes a slower queue. The gap lets that empty, or
# packets would still be in it when the run ends, as good as lost. Where BBR is the default, its
# pacing spreads the packets so far that few overtake, and the fault costs nothing.
recipe_reordering() {
    local class='tc class add dev port1 parent 1: classid'
    local shape="$SINGLE_SEGMENTS; tc qdisc add dev port1 root handle 1: htb default 1
        $class 1:1 htb rate 2gbit burst 64k cburst 64k quantum 1514
        $class 1:2 htb rate 10mbit burst 1 cburst 1 quantum 1514"
    [[ $1 != fault ]] ||
        shape+='; tc filter add dev port1 parent 1: protocol ip u32 match u8 0 0x3f at 5 flowid 1:2'
    ROUTE='congctl cubic' SETUP=$shape emulate 2 1 \
        "$P2PBENCH" bandwidth -m 256K -n 4 -t 60 --gap 15ms --format json "${@:2}"
}

# Once node1 has received 5 MB of the 50, its link goes down for 0.3 s.
recipe_link_flap() {
    # shellcheck disable=SC2016
    local flap='(for _ in {1..3000}; do
            (($(ip netns exec node1 cat /sys/class/net/eth0/statistics/rx_bytes) > 5000000)) && break
            sleep 0.02
        done
        ip link set port1 down; sleep 0.3; ip link set port1 up) >/dev/null 2>&1 &'
    QUEUE="tbf rate 500mbit $DEEP" SETUP=$(pick "$1" "$flap" true) emulate 2 1 \
        "$P2PBENCH" bandwidth -m 64K -n 8 -t 100 -w 1 --format json "${@:2}"
}

# shellcheck disable=SC2034
CAUSE_OF+=(
    [small_sockbuf]=tcp-window [wrong_interface]=slow-interface [one_way_slow]=slow-direction
    [random_loss]=tcp-retransmission [reordering]=tcp-reordering [link_flap]=link-flap
)
# shellcheck disable=SC2034
ALSO_TRUE_OF+=([small_sockbuf]=costly-setting)
