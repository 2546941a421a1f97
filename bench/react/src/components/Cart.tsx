import { useCart } from "@/state/cart";
import { Price } from "./Price";

export function Cart({ onCheckout }: { onCheckout: () => void }) {
  const [lines, dispatch] = useCart();
  const total = lines.reduce((sum, line) => sum + line.book.cents * line.count, 0);
  return (
    <aside>
      <ul>
        {lines.map(({ book, count }) => (
          <li key={book.id}>
            {count} × {book.title}
            <button onClick={() => dispatch({ type: "remove", id: book.id })}>Remove</button>
          </li>
        ))}
      </ul>
      <Price cents={total} />
      {lines.length > 0 && <button onClick={onCheckout}>Check out</button>}
    </aside>
  );
}
