import { act, render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { show } from "@/test/support";
import Checkout from "./Checkout";
import { Modal } from "./Modal";
import { SearchBox } from "./SearchBox";

describe("Checkout", () => {
  it("asks for an email address", async () => {
    const onOrder = jest.fn();
    const { user } = show(<Checkout onOrder={onOrder} />);
    await user.click(screen.getByRole("button", { name: "Order" }));
    expect(screen.getByLabelText("Email")).toHaveAccessibleDescription("Enter an email address");
    expect(onOrder).not.toHaveBeenCalled();
  });

  it("orders", async () => {
    const onOrder = jest.fn();
    const { user } = show(<Checkout onOrder={onOrder} />);
    await user.type(screen.getByLabelText("Note"), "Gift");
    await user.type(screen.getByLabelText("Email"), "a@b.c{Enter}");
    expect(onOrder).toHaveBeenCalledWith("a@b.c");
  });
});

describe("Modal", () => {
  it("closes on Escape only", async () => {
    const onClose = jest.fn();
    const { user, container } = show(<Modal onClose={onClose}>Hello</Modal>);
    expect(container).not.toContainElement(screen.getByRole("dialog"));
    await user.keyboard("a");
    expect(onClose).not.toHaveBeenCalled();
    await user.keyboard("{Escape}");
    expect(onClose).toHaveBeenCalledTimes(1);
  });
});

describe("SearchBox", () => {
  it("searches once the typing pauses", async () => {
    jest.useFakeTimers();
    const onSearch = jest.fn();
    const user = userEvent.setup({ advanceTimers: jest.advanceTimersByTime });
    render(<SearchBox onSearch={onSearch} />);
    await user.type(screen.getByRole("textbox"), " Emma ");
    expect(onSearch).not.toHaveBeenCalled();
    act(() => void jest.advanceTimersByTime(300));
    expect(onSearch.mock.calls).toEqual([["Emma"]]);
  });
});
