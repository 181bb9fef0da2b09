#!/usr/bin/env bats
# report.html: what it says first, for each kind of run.

load common
load plotting

# answer PATH...: plots them, and sets `tone`, `headline`, `first_plot` and the `sides`' tones.
answer() {
    plot "$@" -o out
    tone=$(sed -n 's|^<header class="\(.*\)">|\1|p' out/report.html)
    headline=$(sed -n 's|^<p class="headline">\(.*\)</p>|\1|p' out/report.html)
    first_plot=$(sed -n 's|^<figure id="\(.*\)">|\1|p' out/report.html | head -n 1)
    sides=$(sed -n 's|^<section class="\(.*\)">|\1|p' out/report.html | xargs)
    echo "$tone: $headline ($first_plot; $sides)"
}

# A busy machine can give any live run a finding, which then takes the headline.
is_a_finding_of() {
    "$P2PBENCH" report "$1/run-001" --stall-floor 100s --format json |
        jq -e --arg said "${headline//&#39;/\'}" 'any(.findings[]; .summary == $said)'
}

before_the_plots() {
    sed '/^<figure/,$d' out/report.html
}

# The names of the entries that stand with the verdict.
entries() {
    sed -n '/^<\/header>/q; s|^<dt>\(.*\)</dt>|\1|p' out/report.html | xargs
}

# summary_of CAUSE RUN: as the page spells it.
summary_of() {
    "$P2PBENCH" report "$2" --format json | jq -er --arg cause "$1" '.findings[] | select(.cause == $cause).summary | @html'
}

@test "the page is one file, in the order verdict, plot, results, and the rest folded" {
    write_side run 1 1 711
    answer run
    [[ $(grep -oE '^<(header|figure|table)' out/report.html | tr -d '
') == '<header<figure<table' ]]
    sed '1,/^<table/d' out/report.html | grep -q '^<details>'
    run -1 grep '<details open' out/report.html
    [[ $tone == stall && $headline == '1 of 40 '* ]]
    [[ $(grep -oE ' (src|srcset|href)="[a-z]*:?' out/report.html | sort -u | tr -d '\n') == \
        ' src="data: srcset="data:' ]]
}

@test "a clean sweep says so, beside what was not checked, and each plot has a layout for phones" {
    write_side run 1 1 8 64 512
    answer run
    [[ $tone == clean && $headline == *' 120 '* && $first_plot == time ]]
    before_the_plots | grep -qF "$("$P2PBENCH" report run/run-001 --format json | jq -r '.not_checked | keys[0]')"
    [[ $(grep -c '<source media="(max-width.*viewBox=%220%200%20400%20' out/report.html) == 3 ]]
}

@test "a stall opens with its cause, the deciding fact and what to do, in text too" {
    local saved=$FIXTURES/faults/shallow_queue
    answer "$saved"
    [[ $tone == stall && $headline == *"$(summary_of tcp-retransmission "$saved")" ]]
    [[ $first_plot == order && $(grep -c '^<figure' out/report.html) == 1 ]]
    [[ $(entries) == 'evidence next '* ]]
    "$P2PBENCH" report "$saved" --format json | jq '.findings[0]' >first.json
    before_the_plots | grep -qF "$(jq -r '.remedies[0].words' first.json)"
    before_the_plots | grep -q "tcp-retransmission.* $(jq '100 * .time_share | round' first.json) %"
    run -0 "$P2PBENCH" report "$saved"
    [[ ${lines[0]} == "$headline" && ${lines[1]} == '  evidence '* ]]
}

@test "shared cores and the waiting that they cause read as one finding, and stay two for scripts" {
    local saved=$FIXTURES/faults/shallow_queue
    answer "$saved"
    "$P2PBENCH" report "$saved" >report.txt
    for file in out/report.html report.txt; do
        [[ $(grep -cE 'shared-core|cpu-contention' "$file") == 1 ]]
        grep shared-core "$file" | grep -q cpu-contention
        [[ $(grep -c -- --cpu-bind=cores "$file") == 1 ]]
    done
    run -3 "$P2PBENCH" report "$saved" --fail-on shared-core
    run -3 "$P2PBENCH" report "$saved" --fail-on cpu-contention
}

@test "long labels, host names and paths are shown whole" {
    local long
    long=$(printf 'x%.0s' {1..200})
    for name in format-2 health faults/slow_host; do
        rm -rf "$long"
        cp -r "$FIXTURES/$name" "$long"
        edit_run "$long" ".hosts |= map(\"$long\" + .) | .[\"label\"] = \"$long$long$long.\""
        answer "$long"
        "$P2PBENCH" report "$long" >report.txt || [[ $name == health ]]
        for file in out/report.html report.txt; do
            grep -qF "$long$long$long." "$file"
            grep -qF "${long}node1" "$file"
            [[ $(grep -v 'data:image' "$file" | grep -oE 'x{20,}' | awk 'length % 200' | wc -l) == 0 ]]
        done
    done
}

@test "a cause is not given the stalls that it does not explain" {
    answer "$FIXTURES/recordings/lammps_9k"
    [[ $headline == "$(summary_of tcp-retransmission "$FIXTURES/recordings/lammps_9k")" && $first_plot == waits ]]
    explained=$("$P2PBENCH" report "$FIXTURES/recordings/lammps_9k" --format json | jq '.findings[0].stalls')
    before_the_plots | grep -qE "^<p>.* 21 .* $explained "
    before_the_plots | grep -q '^<pre>mpirun .* replay <span class="flag">--graph</span>'
}

@test "a traced stall shows its timeline first, and a watch its percentiles" {
    write_ring run 4 8 sender
    answer run
    [[ $first_plot == timeline ]]
    answer "$FIXTURES/format-2"
    [[ $first_plot == percentiles ]]
}

@test "a slow host or link is named, above the matrix" {
    answer "$FIXTURES/faults/slow_host"
    [[ $tone == failure && $headline == 'node2 '* && $first_plot == pairs ]]
    answer "$FIXTURES/faults/slow_link"
    [[ $tone == failure && $headline == *'node1, node3.' && $first_plot == pairs ]]
}

@test "health opens with its verdict and a row for each host, and marks the slow one's pairs" {
    answer "$FIXTURES/health"
    verdict=$("$P2PBENCH" report "$FIXTURES/health" --format json | jq -r .health.summary)
    [[ $tone == failure && ${headline//'&#39;'/\'} == "$verdict" && $first_plot == hosts ]]
    # The run was too noisy to pass the others.
    [[ $(before_the_plots | grep -c '^<tr><td class="left">node.*>-$') == 3 ]]
    before_the_plots | grep -q '^<tr class="failure"><td class="left">node2<.*FAILS$'
    [[ $(awk '$1 == "slow" { print $3 }' out/data/hosts.tsv | xargs) == '2 2 2' ]]
}

@test "the map of hosts names the switches, as text" {
    cp -r "$FIXTURES/fabric/slow_uplink" run
    sed -i 's/"leaf2"/"%s<\&@x"/' run/run.json
    "$P2PBENCH" plot run -o out
    grep -qF '>leaf0<' out/hosts.svg
    grep -qF '>%s&lt;&amp;@x<' out/hosts.svg
}

@test "health of one host has no verdict, and gives no all-clear" {
    launch 2 health -o runs || true
    answer runs
    [[ $tone == plain && $headline == 'No verdict: '* ]]
}

@test "a run of health that passed does not hide one without a verdict" {
    mkdir runs
    for run in 1 2; do
        cp -r "$FIXTURES/health" "runs/run-00$run"
        # All matches take the same time. The first run's burst stalls, which is a warning, and the
        # second run has no figures of bandwidth.
        awk -v run="$run" -v FS='\t' -v OFS='\t' '
            $9 ~ /^(latency|bandwidth)/ { $4 = $10 = 20000 }
            run == 1 && $1 == 1024 && $2 == 5 { $4 = $10 = 200000000 }
            run == 2 { sub(/^bandwidth/, "other", $9) }
            { print }' "$FIXTURES/health/trials.tsv" >"runs/run-00$run/trials.tsv"
    done
    answer runs
    [[ $tone == plain && $headline == 'No verdict: '* ]]
    grep -q '^<p>.*runs/run-002.* 1 of 2' out/report.html
    grep -q '^<p>All 4 hosts pass' out/report.html
    answer runs/run-001 runs/run-002
    [[ $headline == *'run-002: No verdict: '* ]]
}

@test "--load and --overlap show their tables above the plots, and give no all-clear" {
    launch 4 all_reduce -m 64 -t 8 --load all_to_all -o loaded
    answer loaded --stall-floor 100s
    before_the_plots | grep -q '<th>quiet mean'
    [[ $first_plot == load && $(rows_of_kind loaded out/data/load.tsv) -eq 1 ]]
    [[ $headline == *load*' times '* ]] || is_a_finding_of loaded
    launch 2 bandwidth -n 1 -m 8 -t 8 --overlap -o overlapped
    answer overlapped --stall-floor 100s
    before_the_plots | grep -q '<th>messages alone'
    [[ $headline == *overlap*' %.' ]] || is_a_finding_of overlapped
}

@test "sides that are alike when quiet open with the greater impact of a load" {
    for factor in 1.2 2; do
        write_side "side$factor" 1 1 8 64
        awk -v factor="$factor" -v OFS='\t' 'NR > 1 { $6 = "quiet"; print; $6 = "loaded"
            $4 = int($4 * factor); print }' "side$factor/run-001/trials.tsv" >load.tsv
        cat load.tsv >>"side$factor/run-001/trials.tsv"
    done
    answer side1.2 side2
    [[ $headline == 'side2: '*' 2.0 '* && $first_plot == load ]]
    "$P2PBENCH" compare side1.2 side2 --format json | jq -e 'any(.warnings[]; test("quiet"))'
}

@test "two sides open with the ratio, whichever is given first" {
    write_side slow 3 2 8 64
    write_side quick 3 1 8 64
    for order in 'slow quick' 'quick slow'; do
        # shellcheck disable=SC2086
        answer $order
        [[ $headline == 'quick is 2.0 '*faster*slow. && $first_plot == median ]]
    done
    write_side alike 3 1 8 64
    answer quick alike
    [[ $headline == quick*alike*same* ]]
}

@test "a ratio of single launches is not called a verdict, and a side that wins in part says so" {
    write_side slow 1 2 8 64
    write_side quick 1 1 8 64
    answer slow quick
    [[ $headline == 'In these runs'*quick*2.0*faster*slow. ]]
    awk -v OFS='\t' '$1 == 64 { $4 = int($4 * 2.6) } 1' quick/run-001/trials.tsv >mixed
    mv mixed quick/run-001/trials.tsv
    answer slow quick
    [[ $headline == *quick*2.0*faster*' 8 B'*slower*' 64 B.' ]]
}

@test "a verdict at one size does not hide another that may be much slower" {
    write_side slow 3 2 8 16 32 64
    write_side quick 3 1 8 16 32 64
    for run in 1 2 3; do
        awk -v OFS='\t' -v factor=$((run * run + 1)) '$1 == 64 { $4 *= factor } 1' quick/run-00$run/trials.tsv >mixed
        mv mixed quick/run-00$run/trials.tsv
    done
    answer "$PWD/slow" "$PWD/quick" --stall-floor 1s
    [[ $headline == quick*2.0*faster*'3 of 4'*slower*' 64 B.' ]]
}

@test "sides that did different work get no ratio" {
    write_side slow 1 2 8
    write_side quick 1 1 8
    edit_run quick/run-001 '.benchmark = "incast"'
    answer slow quick
    [[ $headline == *' 40 '* && $headline != *faster* && -z $sides ]]
}

@test "a fixed side does not get the broken one's alarm, nor does a like time hide the stalls" {
    write_side broken 1 1 711
    write_side fixed 1 4 711
    sed -i 's/\t1200000000\t/\t10000000\t/' fixed/run-001/trials.tsv
    answer fixed broken
    [[ $sides == 'clean stall' && $tone == stall && $headline == 'broken: 1 of 40 '* ]]
}

@test "three sides are ranked, and tell of a cause once" {
    write_side a 3 1.5 711
    write_side b 3 1 711
    write_side c 3 3 711
    answer a b c
    [[ $headline == 'b '*3.0*faster*' c.' ]]
    before_the_plots | grep -q '^<p>b .*1\.5.*faster.* a\.<'
    [[ $(grep -c '^<summary>unexplained' out/report.html) == 1 ]]
    for side in a b c; do
        grep -q "^<dd>.*$side (3 of 3 " out/report.html
    done
}

@test "merged findings keep each side's hosts" {
    cp -r "$FIXTURES/faults/slow_host" first
    cp -r first second
    edit_run second '.hosts |= map("other-" + .)'
    answer first second
    before_the_plots | grep -qF 'on node2 (first)'
    before_the_plots | grep -qF 'on other-node2 (second)'
}

@test "a run that was cut short or hung never reads as clean, alone or among others" {
    write_side quick 3 1 8
    write_side slow 3 2 8
    edit_run quick/run-002 '.complete = false'
    answer quick
    [[ $tone == failure && $headline == *incomplete* ]]
    before_the_plots | grep -q 'quick/run-002.* 1 of 3'
    edit_run quick/run-002 '.complete = true'
    printf '%s\n' 'The job hung at size 8 B.' \
        'The job hung at size 8 B. Cause: blocked-pair. No packet passes.' >quick/run-002/hang.txt
    answer slow quick
    [[ $tone == failure && $headline == quick:*hung*blocked-pair. ]]
}

@test "a job that failed opens with its error, which a released run has among its notes" {
    write_side run 1 1 8
    edit_run run/run-001 '.complete = false | .failure = "rank 1 got a. wrong payload"'
    answer run
    [[ $tone == failure && $headline == *'rank 1 got a. wrong payload.' ]]
    answer "$FIXTURES/release-2/failed"
    [[ $tone == failure ]]
    before_the_plots | grep -qF "$(jq -r '.notes[-1][:40] | @html' "$FIXTURES/release-2/failed/run.json")"
}

@test "a log gives no all-clear, and one of wrong data is a failure" {
    write_bandwidth_log osu.log
    answer osu.log
    [[ $tone == plain && $first_plot == bandwidth ]]
    answer "$FIXTURES/logs/osu7-suite.log"
    [[ $tone == failure && $headline == *validation* ]]
}
