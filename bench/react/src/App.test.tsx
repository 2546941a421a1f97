import { screen, waitFor } from "@testing-library/react";
import { App } from "@/App";
import { emma, serve, show, ulysses } from "@/test/support";

beforeEach(() => serve([emma, ulysses]));

it("narrows the list by a search", async () => {
  const { user } = show(<App />);
  expect(await screen.findAllByRole("article")).toHaveLength(2);
  await user.type(screen.getByLabelText("Search"), "Uly");
  await waitFor(() => expect(screen.getAllByRole("article")).toHaveLength(1));
});

it("sells a book", async () => {
  const { user } = show(<App />);
  const [add] = await screen.findAllByRole("button", { name: "Add" });
  await user.dblClick(add);
  expect(screen.getByLabelText("Books in the cart")).toHaveTextContent("2");
  await user.click(screen.getByRole("button", { name: "Check out" }));
  await user.type(await screen.findByLabelText("Email"), "a@b.c{Enter}");
  expect(screen.queryByRole("dialog")).not.toBeInTheDocument();
  expect(screen.getByLabelText("Books in the cart")).toHaveTextContent("0");
});
