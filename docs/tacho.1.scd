tacho(1)

# NAME

tacho - each thread's real clock and FLOP rate, for unmodified programs

# SYNOPSIS

*tacho run* [_OPTIONS_] [*--*] _COMMAND_...++
*tacho report* [_OPTIONS_] _PATH_...++
*tacho check* [_OPTIONS_]++
*tacho compare* [_OPTIONS_] _A_ _B_++
*tacho symbols* _BINARY_ [_GLOB_]++
*tacho events* [_GLOB_]++
*tacho --version*

*LD_PRELOAD=*_LIBDIR_*/libtacho.so* _COMMAND_...

# DESCRIPTION

tacho preloads *libtacho.so* into a dynamically linked program and its children.
Each process writes one record file as it runs, so a killed program still leaves
its figures. A report merges records into rows for threads, phases and hooked
functions, and lists findings such as a low clock or a slow thread.

A figure that was not measured is n/a, or null in JSON, and a finding says why.
Every command takes *-h* or *--help*.

# COMMANDS

## tacho run

Profiles _COMMAND_, reports on stderr, and ends as _COMMAND_ ended, by signal
too. Lists are separated by commas or spaces.

*-o*, *--output* _DIR_
	Where records go; created if needed. The default is a new tacho-\* directory,
	one per batch job.

*-e*, *--events* _LIST_
	Extra PAPI presets or libpfm names to count. See *tacho events*.

*-s*, *--symbols* _LIST_
	Functions to hook; globs are allowed. See *tacho symbols*.

*-i*, *--interval* _MS_
	CPU time between samples, from 1 to 60000. The default is 16, and 0 turns
	sampling off.

*--flops* _SOURCE_
	*auto* (the default: counters, else blas), *counters*, *blas*, *code* or *off*.
	See *SOURCES*.

*--mode* _MODE_
	Octal permissions of the records. The default is 600.

*-q*, *--quiet*
	Print no report, and exec _COMMAND_. Implied for a rank of an MPI or Slurm
	launch.

## tacho report

Merges directories or record files into one report, on stdout.

*--format* _FORMAT_
	*table* (the default), *json*, *csv*, *html* or *trace*.

*--from* _S_, *--to* _S_
	Only this window, in seconds from the start.

*--total-flops* _N_
	The operation count of the window, where you know it.

*--by* _GROUP_
	A row per *thread*, *rank*, *host*, *core* or *socket*.

*--run* _NAME_
	Only this run, where a directory holds several.

*--all*
	Fold nothing away.

## tacho check

Says what can be measured here and why not. It then loads the allowed CPUs, singly
and together, and shows each one's clock and GFLOPS. It needs no privileges.

*--format* _FORMAT_
	*table* (the default) or *json*.

## tacho compare

Shows two runs side by side, by phase, region and thread. Each change in MFLOPS is
split into clock, FLOPs per cycle and time on CPU. _A_ and _B_ are directories or
record files.

*--format* _FORMAT_
	*table* (the default) or *json*.

*--total-flops* _N_
	The operation count of each run, where you know it.

*--run-a* _NAME_, *--run-b* _NAME_
	Only this run of _A_ or _B_, where its directory holds several.

*--all*
	Fold nothing away.

## tacho symbols

Lists the functions that a program or library defines, and whether each can be
hooked.

## tacho events

Lists the events that count here. Each is proven by adding, starting and reading
it.

# SOURCES

A report names the source of its figures. The clock comes from the first of these
that is available. The TSC rate is shown as nominal, never as the clock.

*ref-cycles*
	Core cycles over reference cycles, times the TSC rate.

*cycles*
	Core cycles over CPU time.

*probe*
	A chain of dependent instructions, timed in each sample. It needs no counters.

FLOPs come from one of these.

*counters*
	The CPU's floating-point events, weighted by vector width.

*blas*
	The arguments of hooked BLAS and LAPACK routines.

*code*
	Counting instructions added to the code that samples land in. It needs neither
	counters nor symbols, and slows the program.

*given*
	The value of *--total-flops*.

# ENVIRONMENT

These steer *libtacho.so*, with or without *tacho run*, whose options override them.

*TACHO_OUTPUT*, *TACHO_EVENTS*, *TACHO_SYMBOLS*, *TACHO_INTERVAL*, *TACHO_FLOPS*, *TACHO_MODE*
	As the options of the same names.

*TACHO_EXCLUDE*
	Names of programs that are not to be profiled.

*TACHO_DISABLE*
	Profile nothing, unless it is empty, 0, no, false or off.

*TACHO_PAPI_LIBRARY*
	The path of a libpapi.so to use instead of the one tacho was built with. The
	major versions must match.

*TACHO_SCRATCH*
	A node-local directory, by absolute path, that holds records until their process
	ends. Without it, records bound for a network file system are held in *TMPDIR*.

*TACHO_RUN*
	The name that groups processes into one run. *tacho run* sets it.

*NO_COLOR* turns off colour in tables.

# FILES

_HOST_._PID_._TIME_.tacho
	The record of one process, at most 64 MB.

/proc/sys/kernel/perf_event_paranoid
	Counters need 2 or lower.

# EXIT STATUS

*0*
	Success.

*1*
	Unreadable input. For *check*: a low clock or a slow core.

*2*
	Wrong usage.

*125*
	*run* or *check* itself failed.

*126*, *127*
	_COMMAND_ could not be run, or was not found.

Otherwise *run* ends as _COMMAND_ did.

# EXAMPLES

Profile a stripped LINPACK, on a machine without FLOP counters:

```
tacho run --flops code -- ./runme_xeon64
```

Profile the ranks of an MPI job, then find a slow host:

```
mpirun -np 4 tacho run -o records -- ./xhpl
tacho report --by host records
```

See why one node is slower than another:

```
tacho compare good-node slow-node
```

# LIMITS

Fully static and set-user-ID programs cannot be profiled. Hooks, the *blas* and
*code* sources and the kinds of code are x86-64 only.

# SEE ALSO

*tacho-job --help* and *tacho-collect --help* for batch jobs; *perf-stat*(1),
*papi_avail*(1), *ld.so*(8).
