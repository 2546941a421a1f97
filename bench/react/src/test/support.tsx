import { render } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import type { ReactNode } from "react";
import type { Book } from "@/api";
import { CartProvider, type Line } from "@/state/cart";

export const emma: Book = { id: "1", title: "Emma", cents: 850, stock: 3, cover: "/emma.jpg" };
export const ulysses: Book = { id: "2", title: "Ulysses", cents: 1200, stock: 0 };

export function show(ui: ReactNode, lines?: Line[]) {
  return { user: userEvent.setup(), ...render(<CartProvider initial={lines}>{ui}</CartProvider>) };
}

export function serve(books: Book[], status = 200) {
  globalThis.fetch = jest.fn(async (url: string) => {
    await new Promise((resolve) => setTimeout(resolve, 20));
    const query = new URLSearchParams(url.split("?")[1]).get("q") ?? "";
    return { ok: status === 200, status, json: async () => books.filter(({ title }) => title.includes(query)) };
  });
}
