import type { Book } from "@/api";
import noCover from "@/assets/no-cover.png";
import { useCart } from "@/state/cart";
import styles from "./BookCard.module.css";
import { Price } from "./Price";

export function BookCard({ book }: { book: Book }) {
  const [, dispatch] = useCart();
  const soldOut = book.stock <= 0;
  return (
    <article aria-label={book.title} className={soldOut ? styles.soldOut : styles.card}>
      <img src={book.cover ?? noCover} alt={book.title} />
      <Price cents={book.cents} />
      <button disabled={soldOut} onClick={() => dispatch({ type: "add", book })}>
        Add
      </button>
    </article>
  );
}
