import { createContext, type Dispatch, type ReactNode, useContext, useReducer } from "react";
import type { Book } from "@/api";

export interface Line {
  book: Book;
  count: number;
}
type Action = { type: "add"; book: Book } | { type: "remove"; id: string } | { type: "clear" };

function reducer(lines: Line[], action: Action): Line[] {
  if (action.type === "clear") return [];
  if (action.type === "remove") return lines.filter((line) => line.book.id !== action.id);
  if (!lines.some((line) => line.book.id === action.book.id)) return [...lines, { book: action.book, count: 1 }];
  return lines.map((line) => (line.book.id === action.book.id ? { ...line, count: line.count + 1 } : line));
}

const CartContext = createContext<[Line[], Dispatch<Action>] | null>(null);

export function CartProvider({ initial = [], children }: { initial?: Line[]; children: ReactNode }) {
  return <CartContext value={useReducer(reducer, initial)}>{children}</CartContext>;
}

export function useCart() {
  const cart = useContext(CartContext);
  if (!cart) throw new Error("useCart needs a CartProvider");
  return cart;
}
