#include "kernel/build/order.h"

#include <stdlib.h>

void built_kernel_release(struct built_kernel *kernel)
{
    free(kernel->key);
    free(kernel->origin);
    free(kernel->tree);
    free(kernel->code);
}

void kernel_order_release(struct kernel_order *order)
{
    free(order->rev);
    strlist_release(&order->patches);
    strmap_release(&order->kconfig);
}
