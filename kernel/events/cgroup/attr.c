// SPDX-License-Identifier: GPL-2.0
/*
 * perf_event_attr::cgroup_fd: a cgroup, named by its directory or by its
 * perf_event.perf file.
 */

#include <linux/dcache.h>
#include <linux/kernfs.h>

#include "hooks.h"

/**
 * perf_cgroup_css_from_attr - find the cgroup that cgroup_fd names
 * @file: the file behind that descriptor
 *
 * Return: a reference to its perf_event state; -EBADF if @file is neither of
 * the two; -ENOENT if the cgroup is gone or its hierarchy has no such state.
 */
struct cgroup_subsys_state *perf_cgroup_css_from_attr(struct file *file)
{
	struct dentry *dentry = file->f_path.dentry;
	struct kernfs_node *kn = kernfs_node_from_dentry(dentry);
	struct cgroup_subsys_state *css;

	/* A cgroup's file has its cftype as private data. */
	if (kn && kernfs_type(kn) == KERNFS_FILE && kn->priv == perf_cgroup_files)
		dentry = dget_parent(dentry);
	else
		dget(dentry);

	css = css_tryget_online_from_dir(dentry, &perf_event_cgrp_subsys);
	dput(dentry);

	return css;
}
