// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: putting a source on the PMU and taking it off.
 * See source.c for the model.
 *
 * A lone event needs no counter of its own if a loaded group has a member that
 * counts the same. It then rides on that group, its host, and comes off with it.
 *
 * Only a source that nobody wants comes off, and in a pause nobody wants any. Some
 * drivers can neither read nor delete an event between adding it and enabling the
 * PMU, so the pause in which sources are loaded must be the last one before that.
 */

#include "load.h"

/* Its counts stand still while the PMU is disabled, so they are a sample. */
static void mark_loaded(struct perf_share_cpu *share, struct perf_source_cpu *sc)
{
	WARN_ON_ONCE(!share->paused || sc->state != PERF_SOURCE_OFF);

	sc->seq = share->seq;
	WRITE_ONCE(sc->state, PERF_SOURCE_ON);
	list_add_tail(&sc->loaded, &share->loaded);
	share->layout++;
}

/* Give a source counters of its own, if it fits. */
bool perf_source_load(struct perf_share_cpu *share, struct perf_source_cpu *sc)
{
	if (!perf_group_try(sc->member[0].event))
		return false;

	for (unsigned int i = 0; i < sc->nr; i++)
		sc->member[i].count = local64_read(&sc->member[i].event->count);
	mark_loaded(share, sc);

	return true;
}

struct perf_source_cpu *perf_source_find_host(struct perf_share_cpu *share,
					      struct perf_source_cpu *sc)
{
	struct perf_source_cpu *host;

	list_for_each_entry(host, &share->loaded, loaded) {
		if (host->nr > 1 && perf_source_find_twin(host->key, sc->key) >= 0)
			return host;
	}

	return NULL;
}

/* Have a loaded group count for a source, if one can. */
bool perf_source_ride(struct perf_share_cpu *share, struct perf_source_cpu *sc)
{
	struct perf_source_cpu *host = perf_source_find_host(share, sc);
	int twin;

	if (!host)
		return false;

	twin = perf_source_find_twin(host->key, sc->key);
	sc->host = host;
	sc->member[0].counter = host->member[twin].event;
	sc->member[0].count = host->member[twin].count;
	mark_loaded(share, sc);

	return true;
}

static void mark_unloaded(struct perf_share_cpu *share, struct perf_source_cpu *sc)
{
	WARN_ON_ONCE(sc->wanted || sc->state != PERF_SOURCE_ON);

	sc->host = NULL;
	sc->member[0].counter = sc->member[0].event;
	sc->unloaded = share->since;
	WRITE_ONCE(sc->state, PERF_SOURCE_OFF);
	list_del(&sc->loaded);
	share->layout++;
}

/* Its riders come off too. They follow it on the list of those that are loaded. */
void perf_source_unload(struct perf_share_cpu *share, struct perf_source_cpu *sc)
{
	struct perf_event *leader = sc->member[0].event;
	struct perf_source_cpu *rider, *next;

	if (!sc->host) {
		list_for_each_entry_safe(rider, next, &share->loaded, loaded) {
			if (rider->host == sc)
				mark_unloaded(share, rider);
		}
		group_sched_out(leader, leader->ctx);
		perf_share_make_room(share);
	}
	mark_unloaded(share, sc);
}

void perf_sources_unload(struct perf_share_cpu *share)
{
	while (!list_empty(&share->loaded))
		perf_source_unload(share, list_last_entry(&share->loaded, struct perf_source_cpu,
							  loaded));
}
