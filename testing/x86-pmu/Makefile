# SPDX-License-Identifier: GPL-2.0
obj-y += pmu_sim.o
pmu_sim-y := alarm.o counters.o events.o machine.o registers.o tally.o
