import { lazy, Suspense, useState } from "react";
import { BookList } from "@/components/BookList";
import { Cart } from "@/components/Cart";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { Header } from "@/components/Header";
import { Modal } from "@/components/Modal";
import { SearchBox } from "@/components/SearchBox";
import { useCart } from "@/state/cart";
import "./index.css";

const Checkout = lazy(() => import("@/components/Checkout"));

export function App() {
  const [, dispatch] = useCart();
  const [query, setQuery] = useState("");
  const [paying, setPaying] = useState(false);
  const order = () => {
    dispatch({ type: "clear" });
    setPaying(false);
  };
  return (
    <ErrorBoundary>
      <Header />
      <SearchBox onSearch={setQuery} />
      <BookList query={query} />
      <Cart onCheckout={() => setPaying(true)} />
      {paying && (
        <Modal onClose={() => setPaying(false)}>
          <Suspense>
            <Checkout onOrder={order} />
          </Suspense>
        </Modal>
      )}
    </ErrorBoundary>
  );
}
