/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_SOURCE_H
#define _KERNEL_EVENTS_CGROUP_SOURCE_H

#include "key.h"

#define PERF_MAX_SOURCES_PER_USER	1024

/* In this order: a source counts from PERF_SOURCE_ON up. */
enum perf_source_state {
	PERF_SOURCE_ABSENT,	/* it has no events on this CPU */
	PERF_SOURCE_OFF,	/* hardware that is not on the PMU */
	PERF_SOURCE_ON,		/* hardware that is, by itself or on a host */
	PERF_SOURCE_SOFTWARE,	/* counts while it is wanted */
	PERF_SOURCE_CLOCK,	/* its count is its time */
};

/**
 * struct perf_source_cpu - a source on one CPU, under the context's lock
 * @seq:	the perf_share_cpu::seq at which it was last sampled
 * @wanted:	the taps and cells of running cgroups that it is counting for
 * @nr:		the number of members
 * @state:	an enum perf_source_state
 * @attached:	it has the CPU follow its cgroup, even if it is absent
 * @key:	what it counts
 * @host:	the group that counts for this lone event, if one does
 * @loaded:	on perf_share_cpu::loaded while it is on
 * @unloaded:	the time at which it last came off
 * @refused:	the perf_share_cpu::room in which it last did not fit
 * @hopeless:	the perf_share_cpu::seq at which it did not even fit alone, so that
 *		its users' lags are reset and they do not hold up the others
 * @bid:	its claim to counters: see bid.c
 * @member:	each event, the leader first; the event that counts for it,
 *		which is another only on a host; and that one's count, as sampled
 */
struct perf_source_cpu {
	u64				seq;
	unsigned int			wanted;
	unsigned int			nr;
	u8				state;
	bool				attached;
	const struct perf_source_key	*key;
	struct perf_source_cpu		*host;
	struct list_head		loaded;
	u64				unloaded;
	u64				refused;
	u64				hopeless;
	struct {
		struct perf_source_cpu	*next;
		u64			round;
		s32			lag;
	} bid;
	struct {
		struct perf_event	*event;
		struct perf_event	*counter;
		u64			count;
	} member[];
};

/**
 * struct perf_source - a hidden group that counts for every cgroup
 * @node:	in the table of sources
 * @users:	leaves or reaches zero only under the table's lock
 * @key:	what it counts
 * @cpu:	its state on each CPU
 * @creator:	the user whose limit it counts against
 * @everywhere:	it is to count on any CPU that its PMU comes to serve
 * @started:	it has been started on all that the PMU served
 * @revoked:	its PMU has been unregistered, so it must not be attached again
 */
struct perf_source {
	struct hlist_node	node;
	atomic_t		users;
	struct perf_source_key	*key;
	struct perf_source_cpu __percpu *cpu;
	kuid_t			creator;
	bool			everywhere;
	bool			started;
	bool			revoked;
};

static inline bool perf_source_is_hardware(struct perf_source_cpu *sc)
{
	return sc->state == PERF_SOURCE_OFF || sc->state == PERF_SOURCE_ON;
}

static __always_inline void perf_source_read(struct perf_source_cpu *sc, unsigned int i)
{
	struct perf_event *event = sc->member[i].counter;

	event->pmu->read(event);
	sc->member[i].count = local64_read(&event->count);
}

/* Read a hardware source that is on, once for each @seq. */
static __always_inline void perf_source_sample(struct perf_source_cpu *sc, u64 seq)
{
	unsigned int i = 0;

	if (sc->seq == seq)
		return;

	sc->seq = seq;
	do {
		perf_source_read(sc, i);
	} while (++i < sc->nr);
}

void perf_source_toggle(struct perf_source_cpu *sc);

/* A software source needs no sampling, as it stands still during a switch. */
static __always_inline void perf_source_use_software(struct perf_source_cpu *sc, const int sign)
{
	sc->wanted -= sign;
	if (sc->wanted == (sign < 0 ? 1 : 0))
		perf_source_toggle(sc);
}

/* Sample a source that counts, for a user that enters (@sign is -1) or leaves (1). */
static __always_inline void perf_source_use(struct perf_source_cpu *sc, u64 seq, const int sign)
{
	if (likely(sc->state == PERF_SOURCE_ON)) {
		perf_source_sample(sc, seq);
		sc->wanted -= sign;
	} else if (sc->state == PERF_SOURCE_SOFTWARE) {
		perf_source_use_software(sc, sign);
		for (unsigned int i = 0; i < sc->nr; i++)
			sc->member[i].count = local64_read(&sc->member[i].event->count);
	}
}

struct perf_source *perf_source_get(const struct perf_source_key *key);
void perf_source_put(struct perf_source *source);
int perf_source_start(struct perf_source *source, int cpu);
int perf_source_start_all(struct perf_source *source);
void perf_sources_start_late(int cpu);

/* The caller has a reference. */
static inline struct perf_source *perf_source_hold(struct perf_source *source)
{
	atomic_inc(&source->users);
	return source;
}

/* In member.c. */
int perf_source_attach(struct perf_source *source, int cpu);
void perf_source_detach(struct perf_source *source, int cpu);

#endif /* _KERNEL_EVENTS_CGROUP_SOURCE_H */
