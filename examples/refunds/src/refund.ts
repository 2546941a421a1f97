export interface Order {
  readonly cents: number;
  readonly daysSinceDelivery: number;
  readonly opened: boolean;
}

const WINDOW_DAYS = 30;
const RESTOCKING_FEE = 0.15;

/** What the customer gets back, in cents. An order can be returned up to and including its thirtieth day. */
export function refund(order: Order): number {
  if (order.daysSinceDelivery > WINDOW_DAYS) {
    throw new Error("The return window has closed");
  }
  const fee = order.opened ? Math.round(order.cents * RESTOCKING_FEE) : 0;
  return order.cents - fee;
}
