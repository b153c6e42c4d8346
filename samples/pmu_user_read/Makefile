# SPDX-License-Identifier: GPL-2.0
userprogs-always-y += time_region

userccflags += -I usr/include
