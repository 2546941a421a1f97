import { useBooks } from "@/state/useBooks";
import { BookCard } from "./BookCard";

export function BookList({ query }: { query: string }) {
  const { books, error } = useBooks(query);
  if (error) return <p role="alert">{error.message}</p>;
  if (!books) return <p role="status">Loading</p>;
  if (books.length === 0) return <p>Nothing found</p>;
  return books.map((book) => <BookCard key={book.id} book={book} />);
}
