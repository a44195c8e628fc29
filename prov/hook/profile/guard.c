/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guard.h"

/* Neither is ever a token. */
#define NOBODY UINTPTR_MAX
#define MANY (UINTPTR_MAX - 1)

static pthread_once_t probe_once = PTHREAD_ONCE_INIT;
static bool have_barrier;

static long membarrier(int command)
{
	return syscall(SYS_membarrier, command, 0, 0);
}

static void probe_barrier(void)
{
	KEEP_ERRNO;
	long commands = membarrier(MEMBARRIER_CMD_QUERY);

	have_barrier =
		commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

void guard_barrier(void)
{
	KEEP_ERRNO;

	/* Registering takes milliseconds, so only those who need it pay. */
	if (membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
		membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
		membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
	}
}

void guard_init(struct guard *guard)
{
	pthread_once(&probe_once, probe_barrier);
	*guard = (struct guard){
		.owner = NOBODY,
		.user = NOBODY,
		.epoch = fork_epoch,
		/* It is held for less time than a sleep takes. */
		.mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
		.resumed = PTHREAD_COND_INITIALIZER,
	};
}

static uintptr_t own_token(void)
{
	static uintptr_t last_token;

	if (!this_thread.token)
		this_thread.token =
			__atomic_add_fetch(&last_token, 1, __ATOMIC_RELAXED);
	return this_thread.token;
}

/* A thread that was cancelled here would never release its locks. */
static void await_change(struct guard *guard)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_cond_wait(&guard->resumed, &guard->mutex);
	pthread_setcancelstate(state, NULL);
}

static void lock_unpaused(struct guard *guard)
{
	pthread_mutex_lock(&guard->mutex);
	if (!guard->paused)
		return;
	guard->waiting++;
	while (guard->paused)
		await_change(guard);
	if (!--guard->waiting)
		pthread_cond_broadcast(&guard->resumed);
}

/* Returns whether another thread may still believe that it is the owner. */
static bool dethrone(struct guard *guard)
{
	uintptr_t owner = LOAD_RELAXED(guard->owner);

	if (owner == NOBODY)
		return false;
	STORE_RELAXED(guard->owner, NOBODY);
	return owner != this_thread.token;
}

static void enthrone(struct guard *guard)
{
	if (have_barrier && guard->user != MANY)
		__atomic_store_n(&guard->owner, guard->user, __ATOMIC_RELEASE);
}

void guard_drain(const struct guard *guard)
{
	/* The owner is usually a few instructions from leaving. */
	for (int spins = 0; __atomic_load_n(&guard->busy, __ATOMIC_ACQUIRE);
	     spins++)
		if (spins > 1000)
			sched_yield();
}

bool guard_enter_slow(struct guard *guard)
{
	if (guard->epoch != fork_epoch)
		return false;
	lock_unpaused(guard);
	if (guard->user == NOBODY) {
		STORE_RELAXED(guard->user, own_token());
		enthrone(guard);
	} else if (guard->user != MANY && guard->user != this_thread.token) {
		STORE_RELAXED(guard->user, MANY);
		if (dethrone(guard)) {
			guard_barrier();
			guard_drain(guard);
		}
	}
	guard->locked = true;
	return true;
}

void guard_leave_slow(struct guard *guard)
{
	guard->locked = false;
	pthread_mutex_unlock(&guard->mutex);
}

bool guard_close(struct guard *guard)
{
	bool contested;

	pthread_mutex_lock(&guard->mutex);
	/* Else a visitor in a loop would be back before any user had woken. */
	while (guard->paused || guard->waiting)
		await_change(guard);
	guard->paused = true;
	contested = dethrone(guard);
	pthread_mutex_unlock(&guard->mutex);
	return contested;
}

void guard_pause(struct guard *guard)
{
	if (guard_close(guard)) {
		guard_barrier();
		guard_drain(guard);
	}
}

void guard_reopen(struct guard *guard)
{
	pthread_mutex_lock(&guard->mutex);
	guard->paused = false;
	enthrone(guard);
	pthread_cond_broadcast(&guard->resumed);
	pthread_mutex_unlock(&guard->mutex);
}

bool guard_is_private(const struct guard *guard)
{
	uintptr_t user = LOAD_RELAXED(guard->user);

	return user == NOBODY || user == this_thread.token;
}

bool guard_is_mine(const struct guard *guard)
{
	return LOAD_RELAXED(guard->user) == this_thread.token;
}

bool guard_is_shared(const struct guard *guard)
{
	return LOAD_RELAXED(guard->user) == MANY;
}
