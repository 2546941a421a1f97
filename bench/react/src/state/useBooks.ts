import { useEffect, useState } from "react";
import { type Book, searchBooks } from "@/api";

export function useBooks(query: string) {
  const [result, setResult] = useState<{ books?: Book[]; error?: Error }>({});
  useEffect(() => {
    const controller = new AbortController();
    searchBooks(query, controller.signal).then(
      (books) => setResult({ books }),
      (error) => controller.signal.aborted || setResult({ error }),
    );
    return () => controller.abort();
  }, [query]);
  return result;
}
