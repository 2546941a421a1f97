import { render, screen, within } from "@testing-library/react";
import { emma, serve, show, ulysses } from "@/test/support";
import { BookList } from "./BookList";
import { Cart } from "./Cart";
import { ErrorBoundary } from "./ErrorBoundary";
import { Header } from "./Header";

describe("BookList", () => {
  it("shows each book once it has loaded", async () => {
    serve([emma, ulysses]);
    show(<BookList query="" />);
    expect(screen.getByRole("status")).toHaveTextContent("Loading");
    const card = within(await screen.findByRole("article", { name: "Emma" }));
    expect(card.getByText("$8.50")).toBeVisible();
    expect(card.getByRole("img")).toHaveAttribute("src", "/emma.jpg");
    expect(card.getByRole("button")).toBeEnabled();
  });

  it("marks a book that is sold out", async () => {
    serve([ulysses]);
    show(<BookList query="" />);
    expect(await screen.findByRole("article")).toHaveClass(/soldOut/);
    expect(screen.getByRole("button")).toBeDisabled();
    expect(screen.getByRole("img")).toHaveAttribute("src");
  });

  it("says when nothing matches", async () => {
    serve([emma]);
    show(<BookList query="Dune" />);
    expect(await screen.findByText("Nothing found")).toBeInTheDocument();
  });

  it("reports a failure", async () => {
    serve([], 503);
    show(<BookList query="" />);
    expect(await screen.findByRole("alert")).toHaveTextContent("503");
  });
});

describe("Cart", () => {
  it("adds up its lines, and removes one", async () => {
    const { user } = show(<Cart onCheckout={jest.fn()} />, [
      { book: emma, count: 2 },
      { book: ulysses, count: 1 },
    ]);
    expect(screen.getByText("$29.00")).toBeInTheDocument();
    await user.click(screen.getAllByRole("button", { name: "Remove" })[0]);
    expect(screen.getByRole("listitem")).toHaveTextContent("1 × Ulysses");
  });

  it("has no checkout while it is empty", () => {
    show(<Cart onCheckout={jest.fn()} />);
    expect(screen.queryByRole("button")).toBeNull();
  });
});

describe("ErrorBoundary", () => {
  it("stands in for a component that throws", () => {
    const onCaughtError = jest.fn();
    render(
      <ErrorBoundary>
        <Header />
      </ErrorBoundary>,
      { onCaughtError },
    );
    expect(screen.getByRole("alert")).toHaveTextContent("Something went wrong");
    expect(onCaughtError.mock.calls[0][0].message).toMatch(/CartProvider/);
  });
});

describe("Header", () => {
  it("shows the logo", () => {
    show(<Header />);
    expect(screen.getByRole("img", { name: "Bookshop" })).toHaveAttribute("src");
  });

  it("remembers dark mode", async () => {
    const { user, unmount } = show(<Header />);
    await user.click(screen.getByRole("button", { pressed: false }));
    expect(document.documentElement).toHaveClass("dark");
    unmount();
    show(<Header />);
    expect(screen.getByRole("button", { pressed: true })).toBeInTheDocument();
  });
});
