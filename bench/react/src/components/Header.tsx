import logo from "@/assets/logo.svg";
import { useCart } from "@/state/cart";
import { ThemeToggle } from "./ThemeToggle";

export function Header() {
  const [lines] = useCart();
  const count = lines.reduce((sum, line) => sum + line.count, 0);
  return (
    <header>
      <img src={logo} alt="Bookshop" style={{ height: 32 }} />
      <output aria-label="Books in the cart">{count}</output>
      <ThemeToggle />
    </header>
  );
}
