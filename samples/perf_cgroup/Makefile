# SPDX-License-Identifier: GPL-2.0
userprogs-always-y += cgroup_monitor

userccflags += -I usr/include
