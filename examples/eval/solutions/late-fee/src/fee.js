export const lateFee = (days) => (days > 30 ? 500 : 0);
