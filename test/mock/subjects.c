/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Applications for the scripts, which look at what the hook prints and keeps.
 */
#include "mock/rig.h"

CASE(sends_100_and_closes)
{
	open_rig(NULL);
	exchange(port, 100);
	net_close(net);
}

CASE(sends_100_and_exits)
{
	open_rig(NULL);
	exchange(port, 100);
}

CASE(sends_to_20000_peers)
{
	open_rig(NULL);
	add_peers(20000);
	for (port->addr = 0; port->addr < 20000; port->addr++)
		exchange(port, 1);
	net_close(net);
}
