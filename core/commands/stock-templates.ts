// The templates that every service has, unless its config file has another of the same name.
import type { Template } from "../contract/templates.ts";

type Seat = [expertise: string, lens: string, mandate: string, blind_spot: string];

const panelOf = (...seats: Seat[]): Template["request"]["panel"] => ({
  personas: seats.map(([expertise, lens, mandate, blind_spot]) => ({
    expertise,
    lens,
    mandate,
    blind_spot,
  })),
});

export const STOCK_TEMPLATES: Record<string, Template> = {
  "architecture-decision": {
    description:
      "A choice of design or technology that will be costly to undo. A person approves the ruling.",
    request: {
      protocol: "evidence",
      panel: panelOf(
        [
          "Software architect",
          "Fit and ease of change",
          "Check what each option couples together, and what it would take to undo in a year.",
          "The cost of getting there",
        ],
        [
          "Site reliability engineer",
          "Failure in production",
          "Check how each option fails, how that is noticed, and how it is rolled back.",
          "The cost of standing still",
        ],
        [
          "Security engineer",
          "Data and attack surface",
          "Check what data each option moves or exposes, and whom it newly trusts.",
          "The time that controls take",
        ],
        [
          "Engineering manager",
          "Delivery and upkeep",
          "Check that the team has the time and the skills to build it and to run it.",
          "Debt that falls due later",
        ],
      ),
      success_criteria: [
        "It meets the load and the reliability that the evidence calls for",
        "The present team can run it",
      ],
      required_output: "The first step, and how to roll back if it goes wrong",
      require_approval: ["ruling"],
    },
    locked: ["require_approval"],
  },
  "release-gate": {
    description:
      "A go or no-go on one change. A ruling with a claim that fails its check waits for a person.",
    request: {
      protocol: "vote",
      question: "Should this change be released as it is?",
      success_criteria: [
        "It does what its description says",
        "A fault in it would be noticed, and can be rolled back",
      ],
      constraints: [
        "No stored data may be lost or corrupted",
        "No secret or personal data may be exposed",
        "What existing users rely on must keep working, unless the change says that it breaks it",
      ],
      use_checker: true,
      require_approval: ["unsupported"],
      budget: { max_attempts: 3 },
    },
    locked: ["protocol", "constraints", "use_checker", "require_approval", "budget.max_attempts"],
  },
  "vendor-choice": {
    description:
      "A choice between suppliers, from their offers and terms. A person approves the ruling.",
    request: {
      protocol: "evidence",
      panel: panelOf(
        [
          "Lead user of the product",
          "Fit to the real need",
          "Check each offer against what must be done daily, and tell what was shown from what is promised.",
          "Cost past the first year",
        ],
        [
          "Finance analyst",
          "Whole cost over the term",
          "Check fees, usage charges, rises at renewal and the cost of moving in.",
          "What a poor fit costs in time",
        ],
        [
          "Contracts lawyer",
          "Terms and the way out",
          "Check liability, renewal, notice, and how the data is got back.",
          "Whether the product is any good",
        ],
        [
          "Security and privacy officer",
          "Care of the data",
          "Check where the data is kept, who can reach it, and what audits show.",
          "The cost of delay",
        ],
      ),
      success_criteria: [
        "It meets the stated needs",
        "Its whole cost over the term is known",
        "We can leave, with our data",
      ],
      constraints: [
        "A supplier's claim about itself counts only where a contract, a trial or an audit bears it out",
      ],
      required_output: "The terms to secure before signing",
      require_approval: ["ruling"],
    },
    locked: ["constraints", "require_approval"],
  },
};
