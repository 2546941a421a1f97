export interface Book {
  id: string;
  title: string;
  cents: number;
  stock: number;
  cover?: string;
}

export async function searchBooks(query: string, signal: AbortSignal): Promise<Book[]> {
  const response = await fetch(`/api/books?q=${encodeURIComponent(query)}`, { signal });
  if (!response.ok) throw new Error(`The catalogue answered ${response.status}`);
  return response.json();
}
