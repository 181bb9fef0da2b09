# Real applications behind a switch queue, recorded and then replayed.

load ../mpi/common
load ../faults/recipes

setup() {
    needs_emulated_nodes
    cd "$BATS_TEST_TMPDIR" || return
    export OMP_NUM_THREADS=1 LAUNCH_TIMEOUT=300
}

# behind QUEUE_BYTES STATUS PROGRAM ARG...: STATUS is 0 if both are to name the loss, 1 if neither.
behind() {
    export QUEUE="$SHALLOW $1"
    emulate 2 4 "$P2PBENCH" record -o "$1" -- "${@:3}" >/dev/null
    is '.reproducer.repeats' "$1/run-001/results.json"
    run "-$2" names_cause tcp-retransmission <"$1/run-001/results.json"
    emulate 2 4 "$P2PBENCH" replay --graph "$1/run-001" --format json >results.json
    jq -c .findings results.json
    run "-$2" names_cause tcp-retransmission <results.json
}

@test "LAMMPS loses packets behind a queue of 9k, and not behind 32k or 1m" {
    needs_program lmp
    lammps=(lmp -in "$ROOT/tests/applications/melt.lmp" -log none -var steps 100)
    behind 9k 0 "${lammps[@]}"
    behind 32k 1 "${lammps[@]}"
    behind 1m 1 "${lammps[@]}"
}

# A box of water, whose side is in nanometres.
prepare_water() {
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' \
        '[ system ]' water '[ molecules ]' >topol.top
    printf '%s\n' 'nsteps = 200' 'dt = 0.0005' 'coulombtype = reaction-field' 'nstlist = 50' \
        'rcoulomb = 0.7' 'rvdw = 0.7' 'verlet-buffer-tolerance = -1' 'rlist = 0.8' >grompp.mdp
    gmx -quiet solvate -cs spc216 -box "$1" -o conf.gro -p topol.top
    gmx -quiet grompp -maxwarn 2
} &>prepare.log

@test "GROMACS loses packets behind a queue of 9k, and not behind 32k or 1m" {
    needs_program gmx_mpi
    prepare_water 2.8
    gromacs=(gmx_mpi -quiet -nobackup mdrun -ntomp 1 -dd 2 2 2 -dlb no -pin off -noconfout)
    behind 9k 0 "${gromacs[@]}"
    behind 32k 1 "${gromacs[@]}"
    behind 1m 1 "${gromacs[@]}"
}
