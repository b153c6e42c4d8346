#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What capturing binaries costs perf record, and how the cache scales, on this machine.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/buildid.sh
. "$top/harness/lib/buildid.sh"

install_host_perfs
cd "$scratch"
export LC_ALL=C HOME=$scratch
missed=0

median() { sort -n | awk '{ v[NR] = $1 } END { print v[int((NR + 1) / 2)] }'; }

# microseconds COMMAND...
microseconds() {
	local start=${EPOCHREALTIME/./}

	"$@" >log 2>&1 || die "$* failed: $(cat log)"
	echo $((${EPOCHREALTIME/./} - start))
}

# judge LABEL VALUE LIMIT
judge() {
	local verdict=met

	awk "BEGIN { exit !($2 <= $3) }" || verdict=MISSED missed=1
	printf '  %-44s %8s   at most %s: %s\n' "$1" "$2" "$3" "$verdict"
}

lost() { stock/perf report --stats | awk '$1 ~ /^LOST/ { n += $3 } END { print n + 0 }'; }
total() { awk '{ n += $1 } END { print n }' "$1"; }

# record FLAVOR: print how long it takes, and add the events that it lost to FLAVOR.lost.
record() {
	rm -rf perf.data perf.data.old
	[[ $cache_state == warm ]] || rm -rf "$1.cache"
	# shellcheck disable=SC2016 # for the inner shell
	microseconds "$1/perf" --buildid-dir "$scratch/$1.cache" record -e cpu-clock:u \
		${target:+"$target"} -- sh -c 'i=0; while [ $i -lt 1000 ]; do /bin/true; i=$((i + 1)); done'
	lost >>"$1.lost"
}

# Runs alternate, and each pair gives a ratio, so that a drift in load cancels.
for target in '' -a; do
	echo "perf record ${target:+$target }of 1,000 short processes, median of ${rounds:=41} pairs of runs"
	rm -f ./*.lost
	for cache_state in empty warm; do
		for ((round = 0; round < rounds; round++)); do
			if ((round % 2)); then
				stock=$(record stock) patched=$(record patched)
			else
				patched=$(record patched) stock=$(record stock)
			fi
			echo "$stock $patched"
		done >pairs
		printf '  %s cache: stock %d ms, patched %d ms\n' "$cache_state" \
			$(($(cut -d' ' -f1 pairs | median) / 1000)) $(($(cut -d' ' -f2 pairs | median) / 1000))
		judge "time added, %" "$(awk '{ printf "%.1f\n", 100 * ($2 / $1 - 1) }' pairs | median)" 5
	done
	judge "lost events, in all runs" "$(total patched.lost)" "$(total stock.lost)"
done

# The default buffer holds about 0.4 s of these samples, which is less than the copy takes.
echo "perf record -F 30000 of a 500 MB binary for 3 s, 5 runs with an empty cache"
build_test_programs
{ cat programs/alpha; head -c 500M /dev/urandom; } >large
chmod +x large
rm -f ./*.lost
for _ in 1 2 3 4 5; do
	for flavor in stock patched; do
		rm -rf cache perf.data
		microseconds $flavor/perf --buildid-dir "$scratch/cache" record -e cpu-clock:u -F 30000 \
			./large 3000 >>$flavor.large
		lost >>$flavor.lost
	done
	cmp large "cache$scratch"/large/*/elf || die "the binary was not cached"
done
rm -rf large cache
printf '  stock %d ms, patched %d ms\n' $(($(median <stock.large) / 1000)) $(($(median <patched.large) / 1000))
judge "lost events, in all runs" "$(total patched.lost)" "$(total stock.lost)"

# In memory, or eviction would measure the disk.
memory=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$scratch" "$memory"' EXIT
cp -r patched "$memory"
cd "$memory"

# make_cache ENTRIES: laid out as perf does it, with 1 KiB in each.
make_cache() {
	rm -rf cache
	perl -MFile::Path=make_path -MDigest::SHA=sha1_hex -e '
		for (1 .. shift) {
			my $id = sha1_hex($_);
			my ($dir, $links) = ("usr/bin/p$_/$id", "cache/.build-id/" . substr($id, 0, 2));
			make_path("cache/$dir", $links);
			open(my $elf, ">", "cache/$dir/elf") or die $!;
			print $elf "x" x 1024;
			symlink("../../$dir", "$links/" . substr($id, 2)) or die $!;
		}' "$1"
}

# entries_left COUNT
entries_left() {
	[[ $(patched/perf --buildid-dir cache buildid-cache --list | wc -l) == "$1" ]] ||
		die "the cache does not have $1 entries"
}

echo "perf buildid-cache, median of 5 runs"
for entries in 1000 10000; do
	for _ in 1 2 3 4 5; do
		make_cache $entries
		entries_left $entries
		microseconds patched/perf --buildid-dir cache buildid-cache --list >>list.$entries
		microseconds patched/perf --buildid-dir cache buildid-cache \
			--max-size $((entries / 2))K >>evict.$entries
		entries_left $((entries / 2))
	done
done
for task in list evict; do
	small=$(median <$task.1000) large=$(median <$task.10000)
	printf '  %s: %d ms for 1,000 entries, %d ms for 10,000\n' $task $((small / 1000)) $((large / 1000))
	# Linear is 10, and quadratic is 100.
	judge "growth for ten times the entries" "$(awk "BEGIN { printf \"%.1f\", $large / $small }")" 15
done
exit $missed
