Cypress.Commands.add("signIn", ({ name, password }) => {
  cy.visit("http://localhost:8080/login");
  cy.get("#f_name").type(name);
  cy.get("#f_password").type(`${password}{enter}`);
});
